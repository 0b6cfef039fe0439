"""dbt-tests-adapter's snapshot classes, with their fixtures respelled in T-SQL."""

import pytest
from dbt.tests.adapter.basic import test_snapshot_check_cols, test_snapshot_timestamp
from dbt.tests.adapter.grants import test_snapshot_grants
from dbt.tests.adapter.hooks import test_model_hooks
from dbt.tests.adapter.simple_snapshot import (
    new_record_check_mode,
    new_record_dbt_valid_to_current,
    new_record_timestamp_mode,
    test_snapshot,
    test_various_configs,
)
from dbt.tests.adapter.simple_snapshot import test_ephemeral_snapshot_hard_deletes as ephemeral

from tests.functional.adapter.suite.conftest import in_tsql  # noqa: F401
from tests.functional.adapter.suite.test_grants import roles  # noqa: F401

NAME_KEY = "concat(id, '-', first_name)"
START = "cast(updated_at as varchar(41))"


def md5(*parts):
    return f"convert(varchar(32), hashbytes('MD5', concat({', '.join(parts)})), 2)"


class InTsql:
    RESPELL = {
        # dbt's own text for the hash is ambiguous. Ours gives the length of each text part.
        "md5(id || '-' || first_name || '|' || updated_at::text)": md5(
            f"datalength({NAME_KEY})", "':'", NAME_KEY, "'|'", START
        ),
        "md5(id1::text || '|' || id2::text || '|' || updated_at::text)": md5(
            "id1", "'|'", "id2", "'|'", START
        ),
        """'id || ' ~ "'-'" ~ ' || first_name'""": f'"{NAME_KEY}"',
        "updated_at + interval '1 hour'": "dateadd(hour, 1, updated_at)",
        "updated_at + interval '1 day'": "dateadd(day, 1, updated_at)",
        " || ": " + ",
        "TEST_VALID_TO": "test_valid_to",  # Fabric tells the two apart.
        "TIMESTAMP WITHOUT TIME ZONE": "datetime2(6)",
        "TIMESTAMP": "datetime2(6)",
        "null::timestamp": "null",
        "date('2099-12-31')": "cast('2099-12-31' as date)",
        "date('9999-12-31')": "cast('9999-12-31' as date)",
        "dbt_valid_to is null as": "case when dbt_valid_to is null then 1 else 0 end as",
        " default null": "",
        # Fabric has no defaults. A new column of NULLs would, on purpose, be no change.
        " default 'dummy_value';": "; exec('update {schema}.src_customers set dummy_column = 1')",
    }


class WithFact(InTsql):
    def create_fact_from_seed(self, where):
        self.project.run_sql("drop table if exists {schema}.fact")
        self.project.run_sql(f"select * into {{schema}}.fact from {{schema}}.seed where {where}")


class TestSimpleSnapshot(WithFact, test_snapshot.BaseSimpleSnapshot):
    pass


class TestSnapshotCheck(WithFact, test_snapshot.BaseSnapshotCheck):
    pass


class TestColumnNames(InTsql, test_various_configs.BaseSnapshotColumnNames):
    pass


class TestColumnNamesFromProject(
    InTsql, test_various_configs.BaseSnapshotColumnNamesFromDbtProject
):
    pass


class TestInvalidColumnNames(InTsql, test_various_configs.BaseSnapshotInvalidColumnNames):
    pass


class TestValidToCurrent(InTsql, test_various_configs.BaseSnapshotDbtValidToCurrent):
    @pytest.fixture(autouse=True)
    def in_order_of_insertion(self, monkeypatch):
        run = test_various_configs.run_sql_with_adapter
        order = " order by row_number() over (partition by id order by test_valid_from), id"
        monkeypatch.setattr(
            test_various_configs,
            "run_sql_with_adapter",
            lambda adapter, sql, fetch: run(adapter, sql + order, fetch),
        )


class TestMultiUniqueKey(InTsql, test_various_configs.BaseSnapshotMultiUniqueKey):
    pass


class TestNewRecordTimestamp(InTsql, new_record_timestamp_mode.BaseSnapshotNewRecordTimestampMode):
    pass


class TestNewRecordCheck(InTsql, new_record_check_mode.BaseSnapshotNewRecordCheckMode):
    pass


class TestNewRecordValidToCurrent(
    InTsql, new_record_dbt_valid_to_current.BaseSnapshotNewRecordDbtValidToCurrent
):
    pass


class TestEphemeralHardDeletes(InTsql, ephemeral.BaseSnapshotEphemeralHardDeletes):
    pass


class TestNewColumnTimestamp(InTsql, ephemeral.BaseSnapshotNewColumnTimestampStrategy):
    pass


class TestNewColumnCheckCols(InTsql, ephemeral.BaseSnapshotNewColumnSpecificCheckCols):
    pass


class TestNewColumnWithDeletes(InTsql, ephemeral.BaseSnapshotNewColumnWithDeletes):
    pass


class TestCheckCols(test_snapshot_check_cols.BaseSnapshotCheckCols):
    pass


class TestTimestamp(test_snapshot_timestamp.BaseSnapshotTimestamp):
    pass


@pytest.mark.not_on_babelfish("sys.database_permissions is always empty there")
class TestGrants(test_snapshot_grants.BaseSnapshotGrants):
    pass


class TestHooks(test_model_hooks.BasePrePostModelHooksOnSnapshots):
    pass


class TestHooksInConfig(test_model_hooks.BasePrePostSnapshotHooksInConfigKwargs):
    pass
