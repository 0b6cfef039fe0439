import pytest
from dbt.tests.adapter.constraints import test_constraints as base


class Types:
    @pytest.fixture
    def string_type(self):
        return "varchar"

    @pytest.fixture
    def int_type(self):
        return "int"

    @pytest.fixture
    def data_types(self):
        """A value, its type in the contract, and part of that type's name in an error."""
        return [
            ["1", "int", "int"],
            ["'1'", "varchar", "varchar"],
            ["cast(1 as bit)", "bit", "bit"],
            ["cast('2013-11-03' as datetime2(6))", "datetime2(6)", "datetime2"],
            ["cast(1 as decimal(9, 2))", "decimal(9, 2)", "decimal"],
            ["cast(1 as float)", "float", "float"],
        ]


class TestTableColumnsEqual(Types, base.BaseTableConstraintsColumnsEqual):
    pass


class TestViewColumnsEqual(Types, base.BaseViewConstraintsColumnsEqual):
    pass


class TestIncrementalColumnsEqual(Types, base.BaseIncrementalConstraintsColumnsEqual):
    pass


def batch(columns, query, keys):
    """What builds a contracted table. dbt's tests blank every word that holds a model's name."""
    names = ", ".join(column.split()[0] for column in columns)
    alters = [f"alter table <model_identifier> add constraint {key}{{hint}};" for key in keys]
    return f"""
        use "{{database}}";
        begin try
          create table <model_identifier> ({", ".join(columns)});
          with dbt_model as ({query})
          insert into <model_identifier> ({names}) select {names} from dbt_model ;
          if @@trancount = 0 begin transaction;
          exec sp_rename <model_identifier> <model_identifier> 'OBJECT';
          {" ".join(alters)}
          commit transaction;
        end try
        begin catch
          if @@trancount > 0 rollback transaction;
          drop table if exists <model_identifier>
          throw;
        end catch
    """


COLUMNS = ["id int not null", "color varchar(max)", "date_day varchar(max)"]
QUERY = (
    "-- depends_on: <foreign_key_model_identifier> "
    "select 'blue' as color, 1 as id, '2019-01-01' as date_day"
)
PRIMARY_KEY = "<model_identifier> primary key nonclustered (id)"
FOREIGN_KEY = "<model_identifier> foreign key (id) references <foreign_key_model_identifier> (id)"


class Ddl:
    EXPECTED = batch(
        COLUMNS, QUERY, [PRIMARY_KEY, FOREIGN_KEY, "<model_identifier> unique nonclustered (id)"]
    )

    @pytest.fixture(scope="class")
    def expected_sql(self, project):
        hint = " not enforced" if project.adapter.is_fabric() else ""
        return self.EXPECTED.format(database=project.database, hint=hint)


class TestTableDdl(Ddl, base.BaseConstraintsRuntimeDdlEnforcement):
    pass


class TestIncrementalDdl(Ddl, base.BaseIncrementalConstraintsRuntimeDdlEnforcement):
    pass


class TestModelConstraintsDdl(Ddl, base.BaseModelConstraintsRuntimeEnforcement):
    RESPELL = {"data_type: text": "data_type: varchar(20)"}
    EXPECTED = batch(
        [column.replace("max", "20") for column in COLUMNS],
        QUERY,
        [
            PRIMARY_KEY,
            "strange_uniqueness_requirement unique nonclustered (color, date_day)",
            FOREIGN_KEY,
        ],
    )


class TestQuotedColumn(Ddl, base.BaseConstraintQuotedColumn):
    EXPECTED = batch(
        ["id int not null", '"from" varchar(max) not null', "date_day varchar(max)"],
        """select 'blue' as "from", 1 as id, '2019-01-01' as date_day""",
        [],
    )


class Rollback:
    @pytest.fixture(scope="class")
    def expected_error_messages(self):
        return ["(515)"]


class TestTableRollback(Rollback, base.BaseConstraintsRollback):
    pass


class TestIncrementalRollback(Rollback, base.BaseIncrementalConstraintsRollback):
    pass


class Header:
    RESPELL = {
        "set session time zone 'Asia/Kolkata';": "set nocount on;",
        "current_setting('timezone')": "'a'",
    }


class TestTableSqlHeader(Header, base.BaseTableContractSqlHeader):
    pass


class TestIncrementalSqlHeader(Header, base.BaseIncrementalContractSqlHeader):
    pass


class TestIncrementalForeignKey(base.BaseIncrementalForeignKeyConstraint):
    pass
