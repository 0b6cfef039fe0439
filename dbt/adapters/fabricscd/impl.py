"""The adapter class: what dbt and the macros call."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property, partial
from multiprocessing.context import SpawnContext
from pathlib import Path
from typing import TYPE_CHECKING, Any

from dbt.adapters.base import AdapterConfig, BaseRelation, ConstraintSupport, available
from dbt.adapters.capability import Capability, CapabilityDict, CapabilitySupport, Support
from dbt.adapters.events.logging import AdapterLogger
from dbt_common.contracts.constraints import ConstraintType

from dbt.adapters.fabricscd.column import FabricScdColumn
from dbt.adapters.fabricscd.connection.manager import FabricScdConnectionManager
from dbt.adapters.fabricscd.connection.responses import Response
from dbt.adapters.fabricscd.materializations import contracts
from dbt.adapters.fabricscd.materializations.builds import BuildSupport
from dbt.adapters.fabricscd.materializations.snapshots import SnapshotSupport
from dbt.adapters.fabricscd.patches import dispatch, packages
from dbt.adapters.fabricscd.relation import FabricScdRelation
from dbt.adapters.fabricscd.seeds import Seed
from dbt.adapters.fabricscd.tsql import quote, text_literal

if TYPE_CHECKING:
    import agate

logger = AdapterLogger("fabricscd")


@dataclass
class FabricScdConfig(AdapterConfig):
    cluster_by: str | list[str] | None = None


class FabricScdAdapter(SnapshotSupport, BuildSupport):
    ConnectionManager = FabricScdConnectionManager
    Relation = FabricScdRelation
    Column = FabricScdColumn
    AdapterSpecificConfigs = FabricScdConfig
    connections: FabricScdConnectionManager

    CONSTRAINT_SUPPORT = {  # noqa: RUF012
        ConstraintType.not_null: ConstraintSupport.ENFORCED,
        ConstraintType.primary_key: ConstraintSupport.NOT_ENFORCED,
        ConstraintType.unique: ConstraintSupport.NOT_ENFORCED,
        ConstraintType.foreign_key: ConstraintSupport.NOT_ENFORCED,
        ConstraintType.check: ConstraintSupport.NOT_SUPPORTED,
    }
    # No TableLastModifiedMetadata: the catalog's modify_date follows DDL, not loads.
    _capabilities = CapabilityDict(
        {Capability.SchemaMetadataByRelations: CapabilitySupport(support=Support.Full)}
    )

    def __init__(self, config: Any, mp_context: SpawnContext) -> None:
        super().__init__(config, mp_context)
        if hasattr(config, "dispatch"):  # `dbt debug` passes a bare profile.
            packages.search_packages_before_dbt(config)

    @available.parse(lambda: True)
    def is_fabric(self) -> bool:
        """False on SQL Server and Azure SQL. Learned at the first login."""
        return self.connections.pool.server.is_fabric

    @available.parse(lambda: False)
    def is_babelfish(self) -> bool:
        return not self.is_fabric() and self._version.startswith("Babelfish")

    @cached_property
    def _version(self) -> str:
        return str(self.execute("select @@version as version", fetch=True)[1][0][0])

    def execute(self, sql: str, *args: Any, **kwargs: Any) -> Any:
        # Under --empty and --sample, a ref in a hook or in run_query has dbt's alias too.
        if "_subq_" in sql:
            sql = str(self.execute_macro("fabricscd_mend_subquery_aliases", kwargs={"sql": sql}))
        return super().execute(sql, *args, **kwargs)

    @available
    def windows_time_zone(self, name: str) -> str:
        """What AT TIME ZONE calls an IANA zone such as Europe/Paris. Other names stay as given."""
        from tzlocal.windows_tz import tz_win

        return tz_win.get(name, name)

    @available
    def default_collation(self) -> str:
        return self.connections.pool.server.collation

    @available
    def ignores_case(self) -> bool:
        return self.connections.pool.server.ignores_case

    @available
    def is_same_relation(self, one: BaseRelation, other: BaseRelation) -> bool:
        fold = str.lower if self.ignores_case() else str
        names = {(str(r.database), str(r.schema), str(r.identifier)) for r in (one, other)}
        return len({tuple(map(fold, name)) for name in names}) == 1

    @contextmanager
    def connection_named(
        self, name: str, query_header_context: Any = None, *args: Any, **kwargs: Any
    ) -> Iterator[None]:
        """Commit what a node, hook or operation wrote if it ends without an error.

        dbt would roll that back and report success. Code written for dbt-fabric up to 1.11, which
        opens no transactions, seldom commits, and neither do dbt's own clone and function.
        """
        config = getattr(query_header_context, "config", None)
        # A microbatch's error is caught before it gets here.
        errors_show = getattr(config, "incremental_strategy", None) != "microbatch"
        with super().connection_named(name, query_header_context, *args, **kwargs):
            yield
            connection = self.connections.get_if_exists()
            if errors_show and connection and connection.transaction_open:
                self.connections.commit()

    def set_relations_cache(self, *args: Any, **kwargs: Any) -> None:
        # dbt calls this once per command, after parsing and before the first node.
        manifest, project = self.get_macro_resolver(), self.config.project_name
        for message in dispatch.skipped_macros(getattr(manifest, "macros", {}).values(), project):
            logger.warning(message)
        if getattr(self.config.args, "WHICH", None) == "compile":
            self.execute_macro("scd_check_selected_snapshots")
        super().set_relations_cache(*args, **kwargs)

    @available
    def project_manifest(self) -> Any:
        """For macros in a unit test, to which dbt shows a manifest of its fixtures alone."""
        return self.get_macro_resolver()

    @classmethod
    def quote(cls, identifier: str) -> str:
        return quote(str(identifier))

    def _make_match(
        self, relations_list: list[BaseRelation], database: str, schema: str, identifier: str
    ) -> list[BaseRelation]:
        # The collation decides whether case matters, where dbt would go by quoting.
        alike = [found for found in relations_list if str(found.name).lower() == identifier.lower()]
        if alike and self.ignores_case():
            return [found.replace_path(identifier=identifier) for found in alike]
        return [found for found in alike if found.matches(database, schema, identifier)]

    @available.parse_list
    def get_column_schema_from_query(self, sql: str) -> list[Any]:
        """The query's columns with their exact types. Macros pass a query that has no rows."""
        # A procedure's argument must be one literal, so a line continuation is broken by a space.
        argument = text_literal(sql.replace("\\\r", "\\ \r").replace("\\\n", "\\ \n"))
        _, table = self.execute(f"exec sp_describe_first_result_set @tsql = {argument}", fetch=True)
        if not table.rows:  # Babelfish describes nothing that starts with WITH.
            _, result = self.connections.add_query(sql, auto_begin=False, limit=0)
            return [FabricScdColumn.from_cursor(*column) for column in result.description or ()]
        keys = ("system_type_name", "max_length", "precision", "scale", "is_nullable")
        return [
            FabricScdColumn.from_catalog(
                row["name"] or "", *(row[key] for key in (*keys, "collation_name"))
            )
            for row in table
        ]

    def expand_column_types(self, goal: BaseRelation, current: BaseRelation) -> None:
        self.execute_macro("fabricscd_expand_text", kwargs={"goal": goal, "relation": current})

    @available
    def render_contract_columns(self, model: Mapping[str, Any], plain: bool = False) -> list[str]:
        if plain:
            columns = model["columns"].values()
            return [f"{contracts.column_name(each)} {each['data_type']}" for each in columns]
        return list(contracts.column_definitions(model))

    @available
    def identity_column(self, model: Mapping[str, Any]) -> contracts.Identity | None:
        return contracts.identity_of(model)

    @available
    def contract_column_names(self, model: Mapping[str, Any]) -> list[str]:
        return [contracts.column_name(column) for column in model["columns"].values()]

    @available
    def render_contract_keys(self, model: Mapping[str, Any]) -> list[str]:
        """Also gives dbt's warnings about constraints that are not supported or not enforced."""
        render = partial(contracts.key_definition, table=model["alias"])
        keys = [self.process_parsed_constraint(c, render) for c in contracts.constraints_of(model)]
        return list(filter(None, keys))

    @available
    def node_response(self, message: str, code: str, rows: int, **more: Any) -> Response:
        """The result of a node that took several batches, with what the server said to them."""
        return Response(message, code, rows, **vars(self.connections.transcript), **more)

    @available
    def read_seed(self, model: Mapping[str, Any], stored: list[FabricScdColumn]) -> Seed:
        package = self.config.load_dependencies()[model["package_name"]]
        path = Path(package.project_root, model["original_file_path"])
        empty = getattr(self.config.args, "EMPTY", False)
        return Seed(path, model["config"], self.connections.pool.server.code_page, stored, empty)

    def valid_incremental_strategies(self) -> list[str]:
        return ["append", "delete+insert", "merge", "microbatch"]

    @classmethod
    def date_function(cls) -> str:
        return "cast(sysutcdatetime() as datetime2(6))"

    @classmethod
    def convert_agate_type(cls, agate_table: "agate.Table", col_idx: int) -> str:
        """For a project's own seed materialization. dbt's answers are PostgreSQL's."""
        name = str(super().convert_agate_type(agate_table, col_idx)).split()[0]
        return {"integer": "bigint", "float8": "float"}.get(name) or cls.Column.translate_type(name)

    # dbt's test utilities call the methods below.

    def timestamp_add_sql(self, add_to: str, number: int = 1, interval: str = "hour") -> str:
        return f"dateadd({interval}, {number}, {add_to})"

    def string_add_sql(self, add_to: str, value: str, location: str = "append") -> str:
        literal = text_literal(value)
        return {"append": f"{add_to} + {literal}", "prepend": f"{literal} + {add_to}"}[location]

    def get_rows_different_sql(self, *args: Any, **kwargs: Any) -> str:
        sql = super().get_rows_different_sql(*args, **kwargs)
        return sql.replace("using (id)", "on row_count_diff.id = diff_count.id")

    @available
    def run_sql_for_tests(self, sql: str, fetch: str | None, conn: Any) -> Any:
        _, result = self.connections.add_query(sql, auto_begin=False)
        return result.fetchone() if fetch == "one" else result.fetchall() if fetch else None
