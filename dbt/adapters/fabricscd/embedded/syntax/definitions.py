"""The grammar of CREATE, ALTER, DROP, GRANT and REVOKE."""

from sqlglot.tokens import TokenType

from .. import datatypes
from ..catalog import Column, Name
from ..errors import Error, not_on_fabric, unsupported
from . import statements as st
from .queries import QueryParser

ABSENT_FROM_FABRIC = (
    *("INDEX", "UNIQUE", "CLUSTERED", "NONCLUSTERED", "COLUMNSTORE"),
    *("TRIGGER", "SEQUENCE", "SYNONYM", "MATERIALIZED"),
)
CONSTRAINT_WORDS = ("CONSTRAINT", "PRIMARY", "UNIQUE", "FOREIGN", "REFERENCES", "CHECK", "DEFAULT")


class DefinitionParser(QueryParser):
    def create(self) -> st.Statement:
        first = self._index == 1
        if self.accept("OR", "ALTER", "VIEW"):
            return self._view("CREATE OR ALTER", first)
        if self.accept("VIEW"):
            return self._view("CREATE", first)
        if self.accept("TABLE"):
            return self._table()
        if self.word in ABSENT_FROM_FABRIC:
            raise not_on_fabric(f"CREATE {self.word}", 22424)
        if self.at("OR", "REPLACE"):
            self._advance()
            self.fail()
        self.accept("OR", "ALTER")
        if self.word not in ("DATABASE", "SCHEMA", "ROLE", "USER"):
            raise unsupported(f"CREATE {self.word}")
        kind = self.take().lower()
        name = self.identifier()
        owner = self.principal() if self.accept("AUTHORIZATION") else None
        if kind == "user" and not self.accept("WITHOUT", "LOGIN"):
            self.accept("FROM", "EXTERNAL", "PROVIDER")
        if kind == "schema":
            self._require_alone("CREATE SCHEMA", first)
        return st.CreateNamed(kind, name, owner)

    def principal(self) -> str:
        return "public" if self.accept("PUBLIC") else self.identifier()

    def _require_alone(self, statement: str, first: bool) -> None:
        if not first:
            raise Error(111, f"'{statement}' must be the first statement in a query batch.")
        while self._match(TokenType.SEMICOLON):
            pass
        if self._curr:
            self.fail()

    def _view(self, mode: str, first: bool) -> st.Statement:
        name = self.object_name()
        if name.database:
            raise Error(
                166,
                "'CREATE/ALTER VIEW' does not allow specifying the database name as a prefix to "
                "the object name.",
            )
        columns = self.listed(self.identifier) if self.at("(") else None
        if self.accept("WITH"):
            raise unsupported(f"a view WITH {self.word}")
        self.expect("AS")
        body = st.Select(self.ctes(), self.query())
        self._require_alone(f"{mode} VIEW", first)
        return st.CreateView(name, mode, columns, body, self.sql)

    def _table(self) -> st.Statement:
        name = self.object_name()
        if self.accept("AS", "CLONE", "OF"):
            source = self.object_name()
            if self.at("AT"):
                raise unsupported("cloning a table as of a point in time")
            return st.CloneTable(name, source)
        columns = self.listed(self._column_definition) if self.at("(") else None
        cluster_by, distributed = self._table_options(name)
        if columns:
            return st.CreateTable(name, columns, cluster_by, distributed)
        self.expect("AS")
        start = self._index
        statement = st.CreateTableAs(self.ctes(), name, self.query(), cluster_by, distributed)
        if not distributed:
            raise not_on_fabric("CREATE TABLE #name AS without DISTRIBUTION = ROUND_ROBIN", 15816)
        if any(
            token.token_type == TokenType.PARAMETER and token.text[:2] != "@@"
            for token in self._tokens[start : self._index]
        ):
            raise not_on_fabric("A variable in CREATE TABLE AS SELECT")
        self.options()
        return statement

    def _table_options(self, table: Name) -> tuple[list[str], bool]:
        cluster_by, distributed = [], not table.temporary
        if self.accept("WITH", "("):
            if self.accept("CLUSTER", "BY"):
                cluster_by = self.listed(self.identifier)
            elif table.temporary and self.accept("DISTRIBUTION", "=", "ROUND_ROBIN"):
                distributed = True
            else:
                raise not_on_fabric(f"The table option {self.word}")
            self.expect(")")
        return cluster_by, distributed

    def _column_definition(self) -> Column:
        self._refuse_inline_constraint()
        name = self.identifier()
        if self.at("AS"):
            raise not_on_fabric("A computed column")
        column = Column(name, self.data_type(), 0)
        while True:
            if self.accept("COLLATE"):
                column = column._replace(type=datatypes.collated(column.type, self.identifier()))
            elif self.accept("NOT", "NULL"):
                column = column._replace(nullable=False)
            elif self.accept("IDENTITY"):
                if self.at("(") or column.type != datatypes.BIGINT:
                    raise not_on_fabric("IDENTITY with a seed, or on any type but bigint,")
                column = column._replace(identity=True, nullable=False)
            elif not self.accept("NULL"):
                self._refuse_inline_constraint()
                return column

    def _refuse_inline_constraint(self) -> None:
        if self.word in CONSTRAINT_WORDS:
            raise not_on_fabric(f"The {self.word} keyword in a column list", 24584)

    def alter(self) -> st.Statement:
        first = self._index == 1
        if self.accept("VIEW"):
            return self._view("ALTER", first)
        if not self.accept("TABLE"):
            raise unsupported(f"ALTER {self.word}")
        table = self.object_name()
        if self.accept("ALTER", "COLUMN"):
            return st.AlterColumn(table, self._column_definition())
        if self.accept("ADD"):
            if self.word in CONSTRAINT_WORDS:
                return self._constraint(table)
            return st.AddColumns(table, self.several(self._column_definition))
        self.expect("DROP")
        if self.accept("COLUMN"):
            if_exists = self.accept("IF", "EXISTS")
            return st.DropColumns(table, self.several(self._dropped_column), if_exists)
        self.accept("CONSTRAINT")
        if_exists = self.accept("IF", "EXISTS")
        return st.DropConstraints(table, self.several(self.identifier), if_exists)

    def _dropped_column(self) -> str:
        self.accept("COLUMN")
        return self.identifier()

    def _constraint(self, table: Name) -> st.Statement:
        name = self.identifier() if self.accept("CONSTRAINT") else None
        if self.accept("FOREIGN", "KEY"):
            constraint = st.AddConstraint(table, name, "F", self.listed(self.identifier))
            self.expect("REFERENCES")
            constraint.references = self.object_name()
            constraint.referenced_columns = self.listed(self.identifier) if self.at("(") else []
        elif (primary := self.accept("PRIMARY", "KEY")) or self.accept("UNIQUE"):
            if not self.accept("NONCLUSTERED"):
                raise not_on_fabric("A key that is not NONCLUSTERED", 24583)
            columns = [each.this.name for each in self.listed(self.ordered)]
            constraint = st.AddConstraint(table, name, "PK" if primary else "UQ", columns)
        else:
            raise not_on_fabric(f"A {self.word} constraint", 24584)
        if not self.accept("NOT", "ENFORCED"):
            raise not_on_fabric("A constraint without NOT ENFORCED", 24583)
        return constraint

    def drop(self) -> st.Statement:
        if self.word not in ("TABLE", "VIEW", "SCHEMA", "DATABASE", "ROLE", "USER"):
            raise unsupported(f"DROP {self.word}")
        kind = self.take().lower()
        if_exists = self.accept("IF", "EXISTS")
        if kind not in ("table", "view"):
            return st.Drop(kind, [Name("", "", self.identifier())], if_exists)
        names = self.several(self.object_name)
        if kind == "view" and any(name.database for name in names):
            raise Error(
                166,
                "'DROP VIEW' does not allow specifying the database name as a prefix to the "
                "object name.",
            )
        return st.Drop(kind, names, if_exists)

    def permit(self) -> st.Statement:
        action = self._prev.text.upper()
        permissions = self.several(self._permission)
        if not self.accept("ON"):
            raise unsupported(f"{action} on anything but a whole table, view or schema")
        on_schema = self.accept("SCHEMA", ":", ":")
        self.accept("OBJECT", ":", ":")
        target = self.object_name()
        self.one_of("TO", "FROM" if action == "REVOKE" else "TO")
        return st.Permit(action, permissions, on_schema, target, self.several(self.principal))

    def _permission(self) -> str:
        words = [self.take()]
        while self.word not in (",", "(", "ON", "TO", "FROM"):
            words.append(self.take())
        return " ".join(words).upper()
