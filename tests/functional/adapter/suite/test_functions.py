import pytest
from dbt.tests.adapter.functions import test_udfs


class TestErrorForUnsupportedType(test_udfs.ErrorForUnsupportedType):
    pass


class TestPythonUDFNotSupported(test_udfs.PythonUDFNotSupported):
    pass


class InTsql:
    RESPELL = {"SELECT price": "SELECT @price"}

    def is_function_create_event(self, event):
        return "create function" in event.data.sql


@pytest.mark.server_only("the embedded engine has no user-defined functions")
class TestScalarFunction(InTsql, test_udfs.UDFsBasic):
    pass


@pytest.mark.server_only("the embedded engine has no user-defined functions")
class TestFunctionIsFound(InTsql, test_udfs.CanFindScalarFunctionRelation):
    pass
