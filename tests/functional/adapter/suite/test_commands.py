import pytest
from dbt.tests.adapter.dbt_clone import test_dbt_clone
from dbt.tests.adapter.dbt_debug import test_dbt_debug
from dbt.tests.adapter.dbt_show import fixtures, test_dbt_show
from dbt.tests.adapter.query_comment import test_query_comment
from dbt.tests.util import run_dbt


@pytest.mark.not_on_babelfish("only Fabric clones tables")
class TestClonePossible(test_dbt_clone.BaseClonePossible):
    pass


class TestCloneNotPossible(test_dbt_clone.BaseCloneNotPossible):
    pass


@pytest.mark.not_on_babelfish("only Fabric clones tables")
class TestCloneSameSourceAndTarget(test_dbt_clone.BaseCloneSameSourceAndTarget):
    @pytest.fixture(scope="class")
    def models(self):
        return super().models()


class TestCloneSameTargetAndState(test_dbt_clone.BaseCloneSameTargetAndState):
    pass


class TestDebugPostgres(test_dbt_debug.BaseDebugPostgres):
    pass


class TestDebugProfileVariable(
    test_dbt_debug.BaseDebugProfileVariable, test_dbt_debug.BaseDebugPostgres
):
    pass


class TestDebugInvalidProjectPostgres(test_dbt_debug.BaseDebugInvalidProjectPostgres):
    pass


class TestShowLimit(test_dbt_show.BaseShowLimit):
    @pytest.mark.parametrize(
        ("args", "expected"), [([], 5), (["--limit", 3], 3), (["--limit", -1], 7)]
    )
    def test_limit(self, project, args, expected):
        run_dbt(["build"])
        (result,) = run_dbt(["show", "--inline", fixtures.models__second_ephemeral_model, *args])
        assert len(result.agate_table) == expected
        assert (f"top {expected}" in result.node.compiled_code) == (-1 not in args)


class TestShowSqlHeader(test_dbt_show.BaseShowSqlHeader):
    pass


@pytest.mark.skip(reason="T-SQL has no LIMIT, and a query's own TOP is honoured")
class TestShowDoesNotHandleDoubleLimit(test_dbt_show.BaseShowDoesNotHandleDoubleLimit):
    pass


class TestQueryComments(test_query_comment.BaseQueryComments):
    pass


class TestMacroQueryComments(test_query_comment.BaseMacroQueryComments):
    pass


class TestMacroArgsQueryComments(test_query_comment.BaseMacroArgsQueryComments):
    pass


class TestMacroInvalidQueryComments(test_query_comment.BaseMacroInvalidQueryComments):
    pass


class TestNullQueryComments(test_query_comment.BaseNullQueryComments):
    pass


class TestEmptyQueryComments(test_query_comment.BaseEmptyQueryComments):
    pass
