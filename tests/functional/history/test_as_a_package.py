"""The same macros as the package `fabricscd`, under Microsoft's dbt-fabric."""

import json
import re

import pytest

from tests.functional.history import (
    test_doctor,
    test_erase_and_prune,
    test_example,
    test_facts,
    test_import,
    test_pull_request,
    test_random_histories,
    test_reading,
    test_verdict,
)
from tests.functional.history.support import backup_in, day, snapshot
from tests.functional.package.conftest import (  # noqa: F401
    adapter_output,
    dbt_profile_target,
    driver,
    packages,
)
from tests.functional.package.support import KEEP_DBTS_SNAPSHOTS, OPT_IN
from tests.functional.snapshots import test_inheritance
from tests.functional.snapshots.support import Snapshots

pytestmark = pytest.mark.not_on_babelfish("dbt-fabric's own macros need MERGE and CTAS")


def prefixed(files):
    call = re.compile(r"\bscd_(?=\w+\(|sound|healthy|keys_match)")
    return {name: call.sub("fabricscd.scd_", text) for name, text in files.items()}


class TestIndexHistory(test_example.TestIndexHistory):
    @pytest.fixture(scope="class")
    def macros(self):
        return {"snapshot.sql": OPT_IN}

    @pytest.fixture(scope="class")
    def snapshots(self):
        return prefixed(test_example.files("snapshots"))

    @pytest.fixture(scope="class")
    def models(self):
        return prefixed(test_example.files("models"))

    @pytest.fixture(scope="class")
    def tests(self):
        return prefixed(test_example.files("tests"))


class TestRandomHistories(test_random_histories.TestRandomHistories):
    @pytest.fixture(scope="class")
    def models(self):
        return prefixed(self.files())


class TestDamageByDbtFabric:
    @pytest.fixture(scope="class")
    def snapshots(self):
        query = "select * from {{ target.schema }}.feed"
        return {
            "history.sql": snapshot("history", query, check_cols=["v"], updated_at="u"),
            "tests.yml": "snapshots: [{name: history, data_tests: [fabricscd.scd_sound]}]",
        }

    def test_found_repaired_and_restored(self, bench):
        for rows in [
            [(None, "a", day(1)), ("", "a", day(1)), ("same", "a", day(5)), ("back", "a", day(5))],
            [(None, "a", day(2)), ("", "a", day(1)), ("same", "b", day(5)), ("back", "b", day(4))],
        ]:
            bench.create("feed", "id varchar(9), v varchar(9), u datetime2(6)", rows)
            bench.succeed("snapshot", *KEEP_DBTS_SNAPSHOTS)
        damaged = bench.rows("history")
        assert bench.dbt("test").results["fabricscd_scd_sound_history_"].status == "fail"
        audit = bench.operate("scd_audit")
        for words in ("has several", "end as they", "end before they", "share an id"):
            assert words in audit

        backup = backup_in(bench.operate("scd_repair", snapshot="history", apply=True))
        bench.succeed("test")
        bench.operate("scd_restore", snapshot="history", backup=backup, apply=True)
        assert bench.rows("history") == damaged


class AsAPackage:
    SOUND, HEALTHY = "fabricscd.scd_sound", "fabricscd.scd_healthy"

    @pytest.fixture(scope="class")
    def macros(self):
        return {"snapshot.sql": OPT_IN}


class TestImport(AsAPackage, test_import.Imported):
    pass


class TestErase(AsAPackage, test_erase_and_prune.Erased):
    pass


class TestPrune(AsAPackage, test_erase_and_prune.Pruned):
    pass


class TestDoctor(AsAPackage, test_doctor.Refused):
    pass


class TestVerdict(AsAPackage, test_verdict.Judged):
    pass


class TestInheriting(AsAPackage, test_inheritance.Inheriting):
    @pytest.fixture(scope="class")
    def scd(self, project):
        return Snapshots(project)


class TestPullRequest(AsAPackage, test_pull_request.TestPullRequest):
    pass


class TestFacts(test_facts.TestFacts):
    @pytest.fixture(scope="class")
    def models(self):
        return prefixed(self.files())


class TestInUnitTests(test_reading.Histories):
    @pytest.fixture(scope="class")
    def models(self):
        config = {**test_reading.CONFIGS["dressed"], "hard_deletes": "new_record"}
        overrides = {"vars": {"scd_snapshots": {"dressed_table": config}}}
        test = {**test_reading.UNIT_TEST, "overrides": overrides}
        model = test_reading.models_of("dressed")["dressed_changes.sql"]
        return prefixed(
            {"dressed_changes.sql": model, "tests.yml": json.dumps({"unit_tests": [test]})}
        )

    def test_the_columns_come_from_the_table(self, bench):
        test_reading.create_histories(bench)
        assert bench.succeed("test").results["fixture_with_markers"].status == "pass"
