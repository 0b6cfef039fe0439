import pytest
from dbt.tests.adapter.grants import (
    test_incremental_grants,
    test_invalid_grants,
    test_model_grants,
    test_seed_grants,
)

pytestmark = pytest.mark.not_on_babelfish("sys.database_permissions is always empty there")


@pytest.fixture(scope="class", autouse=True)
def roles(project):
    names = [f"{project.test_schema[:24]}_reader_{number}" for number in (1, 2, 3)]
    with pytest.MonkeyPatch.context() as patch:
        for number, name in enumerate(names, 1):
            project.run_sql(f"create role {name}")
            patch.setenv(f"DBT_TEST_USER_{number}", name)
        yield
    for name in names:
        project.run_sql(f"drop role {name}")


class TestModelGrants(test_model_grants.BaseModelGrants):
    pass


class TestIncrementalGrants(test_incremental_grants.BaseIncrementalGrants):
    pass


class TestSeedGrants(test_seed_grants.BaseSeedGrants):
    pass


class TestInvalidGrants(test_invalid_grants.BaseInvalidGrants):
    def grantee_does_not_exist_error(self):
        return "Cannot find the user 'invalid_user'"

    def privilege_does_not_exist_error(self):
        return "Incorrect syntax near"
