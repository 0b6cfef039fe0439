"""Settings from the project, a folder, YAML and `config()`, and slips in them and in vars."""

import json

import pytest
from dbt_common.exceptions import DbtRuntimeError

from tests.functional.snapshots.support import CHECK, TIMESTAMP, day

PROJECT = {
    "journal": True,
    "max_delete_ratio": 0.3,
    "check_except": ["u", "elsewhere"],
    "lookback": "3 days",
    "max_quiet": "2 weeks",
}
SHOW = """{% macro show() %}
  {% set scd, shown = fabricscd if adapter.type() == 'fabric' else dbt, {} %}
  {% for spec in scd.scd_history_specs(none) %}
    {% do shown.update({spec.name: spec.settings}) %}
  {% endfor %}
  {% do log(tojson(shown), info=true) %}
{% endmacro %}"""
IN_YAML = """
snapshots:
  - name: both
    config: {meta: {scd: {max_quiet: "{{ env_var('NO_SUCH_VARIABLE', '5 days') }}"}}}
  - name: described
    relation: ref('plain')
    config: {unique_key: id, strategy: check, check_cols: all, meta: {scd: {journal: null}}}
"""
ROWS = [(number, "a", day(1)) for number in range(5)]


class Inheriting:
    @pytest.fixture(scope="class")
    def project_config_update(self):
        folder = {"+meta": {"scd": {"max_delete_ratio": 0.9, "overwrite": ["v", "u"]}}}
        levels = {"+meta": {"owner": "us", "scd": PROJECT}, "test": {"loose": folder}}
        return {"snapshots": levels, "vars": {"scd_lock": 1, "scd_dry_run_schema": "mine"}}

    @pytest.fixture(scope="class", autouse=True)
    def defined(self, scd):
        deleting = {"hard_deletes": "invalidate"}
        scd.write("macros/show.sql", SHOW)
        scd.write("snapshots/all.yml", IN_YAML)
        scd.define("plain", {**CHECK, "check_cols": "all"}, **deleting)
        scd.define("both", TIMESTAMP, source="plain", meta={"scd": {"order_by": None}}, **deleting)
        scd.write(
            "snapshots/loose/inside.sql",
            f"{{% snapshot inside %}}{{{{ config(**{CHECK!r}) }}}} select 1 {{% endsnapshot %}}",
        )

    def test_each_level_adds_to_the_one_above(self, bench):
        settings = json.loads(bench.operate("show"))
        names = ("journal", "max_delete_ratio", "check_except", "lookback", "overwrite")
        assert {name: [each[n] for n in names] for name, each in settings.items()} == {
            "plain": [True, 0.3, ["u", "elsewhere"], None, []],
            "both": [True, 0.3, [], 72, []],
            "described": [None, 0.3, ["u", "elsewhere"], None, []],
            "inside": [True, 0.9, [], None, ["u"]],
        }
        assert settings["both"]["max_quiet"]["text"] == "5 days"


class TestInheriting(Inheriting):
    def test_a_setting_of_its_own_drops_no_guard_and_no_journal(self, scd):
        scd.load("plain", ROWS)
        scd.run("plain", "both")
        assert {"both__scd_runs", "plain__scd_runs"} <= scd.tables(journals=True)
        scd.load("plain", [(number, "a", day(2)) for number in range(3)])
        for result in scd.attempt("plain", "both").values():
            assert "delete 2 of 5 live keys, more than `max_delete_ratio` (0.3)" in result.message

    def test_a_var_lifts_the_limit_on_changes(self, scd):
        scd.define("tight", meta={"scd": {"max_change_ratio": 0}})
        for number in (1, 2):
            scd.load("tight", [(1, "a", day(number))])
            result = scd.run("tight", flags=["--vars", "scd_allow_changes: true"])["tight"]
        assert result.message.startswith("0 new, 1 changed")

    @pytest.mark.parametrize("name", ["scd_dryrun", "SCD-dry-run", "sdc_dry_run", "scd_dry_runs"])
    def test_a_near_miss_of_a_var_writes_nothing(self, bench, name):
        outcome = bench.dbt("run-operation", "scd_backup", "--vars", f"{name}: true")
        assert "Write `scd_dry_run`" in outcome.text
        assert not outcome.success

    def test_the_dry_run_outranks_apply(self, scd):
        scd.load("plain", ROWS)
        scd.run("plain")
        before = scd.rows("plain", "*"), scd.rows("plain__scd_runs", "*"), scd.tables()
        given = {"snapshot": "plain", "apply": True}
        texts = scd.operate(
            ("scd_backup", {"snapshot": "plain"}),
            ("scd_undo", given),
            ("scd_prune", {**given, "before": "2026-01-01"}),
            ("scd_correct", {**given, "key": 1, "set": {"u": "2020-01-01"}}),
            flags=["--vars", "scd_dry_run: true"],
        )
        assert all(text.endswith("since the var `scd_dry_run` is set.") for text in texts)
        assert (scd.rows("plain", "*"), scd.rows("plain__scd_runs", "*"), scd.tables()) == before

    @pytest.mark.parametrize(
        ("settings", "words"),
        [
            ({"max_qiet": "1 day"}, "Unknown setting `max_qiet` under `meta.scd` of `slip`"),
            ({"check_except": ["u"]}, "`check_except` needs `strategy: check`"),
        ],
    )
    def test_compile_refuses_a_snapshots_own_slip(self, scd, settings, words):
        scd.define("slip", source="plain", meta={"scd": settings})
        with pytest.raises(DbtRuntimeError, match=words):
            scd.run(command="compile")
