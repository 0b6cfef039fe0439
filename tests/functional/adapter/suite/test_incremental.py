import pytest
from dbt.tests.adapter.incremental import (
    test_incremental_merge_exclude_columns,
    test_incremental_microbatch,
    test_incremental_on_schema_change,
    test_incremental_predicates,
    test_incremental_unique_id,
)

LONG_NAMES = pytest.mark.not_on_babelfish("its names stop at 63 characters, staging tables' too")


class TestMergeExcludeColumns(test_incremental_merge_exclude_columns.BaseMergeExcludeColumns):
    pass


class TestMicrobatch(test_incremental_microbatch.BaseMicrobatch):
    pass


class TestIncrementalOnSchemaChange(
    test_incremental_on_schema_change.BaseIncrementalOnSchemaChange
):
    RESPELL = {
        "id, field1, field2 FROM source_data LIMIT 3": (
            "top 3 id, field1, field2 FROM source_data order by id"
        )
    }

    @LONG_NAMES
    def test_run_incremental_append_new_columns(self, project):
        super().test_run_incremental_append_new_columns(project)


@LONG_NAMES
class TestIncrementalPredicates(test_incremental_predicates.BaseIncrementalPredicates):
    pass


class TestIncrementalUniqueKey(test_incremental_unique_id.BaseIncrementalUniqueKey):
    pass


class TestMicrobatchWithoutKey(test_incremental_microbatch.BaseMicrobatch):
    RESPELL = {"unique_key='id', ": ""}


class TestUniqueKeyByDeleteInsert(test_incremental_unique_id.BaseIncrementalUniqueKey):
    @pytest.fixture(scope="class")
    def project_config_update(self):
        return {"models": {"+incremental_strategy": "delete+insert"}}
