"""Macros written for dbt-fabric, in the project and in packages."""

import pytest
from dbt.tests.util import run_dbt, run_dbt_and_capture

from tests.functional.adapter.support import rows, write


def macros(name, namespace, *prefixes):
    front = f"{{% macro {name}() %}}{{{{ adapter.dispatch('{name}', '{namespace}')() }}}}"
    variants = [f"{{% macro {prefix}__{name}() %}}'{prefix}'" for prefix in prefixes]
    return "{% endmacro %}".join([front, *variants, ""])


class TestDispatch:
    @pytest.fixture(scope="class")
    def packages(self):
        return {"packages": [{"local": "vendor"}]}

    def test_fabricscd_comes_first_then_fabric_then_default(self, project):
        write(
            project,
            {
                "vendor/dbt_project.yml": "name: vendor\nconfig-version: 2",
                "vendor/macros/m.sql": macros("packaged", "vendor", "default", "fabric"),
                "macros/m.sql": macros("a", "test", "default", "fabric", "fabricscd")
                + macros("b", "test", "default", "fabric")
                + macros("c", "test", "default", "postgres"),
                "models/m.sql": "select {{ a() }} a, {{ b() }} b, {{ c() }} c, "
                "{{ vendor.packaged() }} d",
            },
        )
        run_dbt(["deps"])
        run_dbt(["run"])
        assert rows(project, "m") == [("fabricscd", "fabric", "default", "fabric")]


class TestOverrideOfABuiltIn:
    @pytest.fixture(scope="class")
    def macros(self):
        return {"m.sql": "{% macro fabric__hash(field) %}'ours'{% endmacro %}"}

    @pytest.fixture(scope="class")
    def models(self):
        return {"m.sql": "select {{ dbt.hash('1') }} as h"}

    def test_it_is_used(self, project):
        _, output = run_dbt_and_capture(["run"])
        assert rows(project, "m") == [("ours",)], output
