import pytest
from dbt.tests.adapter.store_test_failures_tests import basic, test_store_test_failures
from dbt.tests.adapter.unit_testing import (
    test_case_insensitivity,
    test_invalid_input,
    test_quoted_reserved_word_column_names,
    test_types,
)


class TestStoreTestFailuresAsInteractions(basic.StoreTestFailuresAsInteractions):
    pass


class TestStoreTestFailuresAsProjectLevelOff(basic.StoreTestFailuresAsProjectLevelOff):
    pass


class TestStoreTestFailuresAsProjectLevelView(basic.StoreTestFailuresAsProjectLevelView):
    pass


class TestStoreTestFailuresAsProjectLevelEphemeral(basic.StoreTestFailuresAsProjectLevelEphemeral):
    pass


class TestStoreTestFailuresAsGeneric(basic.StoreTestFailuresAsGeneric):
    pass


class TestStoreTestFailuresAsExceptions(basic.StoreTestFailuresAsExceptions):
    pass


class TestStoreTestFailures(test_store_test_failures.BaseStoreTestFailures):
    pass


class TestStoreTestFailuresLimit(test_store_test_failures.BaseStoreTestFailuresLimit):
    pass


class TestUnitTestCaseInsensivity(test_case_insensitivity.BaseUnitTestCaseInsensivity):
    pass


class TestUnitTestInvalidInput(test_invalid_input.BaseUnitTestInvalidInput):
    pass


class TestUnitTestQuotedReservedWordColumnNames(
    test_quoted_reserved_word_column_names.BaseUnitTestQuotedReservedWordColumnNames
):
    pass


class TestUnitTestingTypes(test_types.BaseUnitTestingTypes):
    @pytest.fixture
    def data_types(self):
        return [
            ["1", "1"],
            ["'1'", "1"],
            ["cast(1 as bit)", "true"],
            ["cast('2020-01-02' as date)", "2020-01-02"],
            ["cast('2013-11-03' as datetime2(6))", "2013-11-03 01:02:03"],
            ["cast(1 as numeric(9, 2))", "1.25"],
            ["cast(1 as float)", "0.1"],
        ]


class TestUnitTestingVarcharFixtureNoTruncation(
    test_types.BaseUnitTestingVarcharFixtureNoTruncation
):
    RESPELL = {"length(": "len("}
