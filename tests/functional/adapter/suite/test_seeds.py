import pytest
from dbt.tests.adapter.simple_seed import seeds, test_seed, test_seed_type_override


class TestBasicSeedTests(test_seed.BaseBasicSeedTests):
    @pytest.mark.skip(reason="asserts that dropping a table drops the views that read it")
    def test_simple_seed_full_refresh_flag(self, project):
        super().test_simple_seed_full_refresh_flag(project)


@pytest.mark.skip(reason="asserts that dropping a table drops the views that read it")
class TestSeedConfigFullRefreshOn(test_seed.BaseSeedConfigFullRefreshOn):
    pass


class TestSeedConfigFullRefreshOff(test_seed.BaseSeedConfigFullRefreshOff):
    pass


class TestSeedCustomSchema(test_seed.BaseSeedCustomSchema):
    pass


class TestSeedWithUniqueDelimiter(test_seed.BaseSeedWithUniqueDelimiter):
    pass


class TestSeedWithWrongDelimiter(test_seed.BaseSeedWithWrongDelimiter):
    pass


class TestSeedWithEmptyDelimiter(test_seed.BaseSeedWithEmptyDelimiter):
    pass


class TestSimpleSeedEnabledViaConfig(test_seed.BaseSimpleSeedEnabledViaConfig):
    @pytest.fixture
    def clear_test_schema(self, project):
        yield
        with project.adapter.connection_named("clear"):
            project.adapter.drop_schema(
                project.adapter.Relation.create(project.database, project.test_schema)
            )


class TestSeedParsing(test_seed.BaseSeedParsing):
    pass


class TestSimpleSeedWithBOM(test_seed.BaseSimpleSeedWithBOM):
    @pytest.fixture(scope="class")
    def seeds(self):
        return {"seed_bom.csv": "\ufeff" + seeds.seed__actual_csv}

    @pytest.fixture(scope="class", autouse=True)
    def setUp(self, project):
        project.run_sql(seeds.seeds__expected_sql)


class TestSeedSpecificFormats(test_seed.BaseSeedSpecificFormats):
    @pytest.fixture(scope="class")
    def test_data_dir(self, tmp_path_factory):
        return tmp_path_factory.mktemp("seeds") / "data"


class TestEmptySeed(test_seed.BaseTestEmptySeed):
    pass


TYPE_TEST = "\n    data_tests:\n    - column_type:\n        type: "


class TestSimpleSeedColumnOverride(test_seed_type_override.BaseSimpleSeedColumnOverride):
    RESPELL = {
        "select true": "select 1 as n",
        "type: integer": "type: int",
        "type: boolean": "type: bit",
        **{
            f"{name}{TYPE_TEST}text": f"{name}{TYPE_TEST}varchar(16)"
            for name in ("relative", "weekday")
        },
        "type: text": "type: varchar(max)",
    }
