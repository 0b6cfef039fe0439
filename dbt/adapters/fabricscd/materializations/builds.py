"""What materializations cannot do in Jinja: tidy up after an error, and search quickly."""

import datetime as dt
import re
import secrets
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any

from dbt.adapters.base import BaseRelation, available
from dbt.adapters.sql import SQLAdapter
from dbt_common.exceptions import DbtRuntimeError

from dbt.adapters.fabricscd.materializations import reads
from dbt.adapters.fabricscd.tsql import quote

META_COLUMNS = ("dbt_scd_id", "dbt_updated_at", "dbt_valid_from", "dbt_valid_to")


def _day(days_ago: int = 0) -> str:
    return f"{dt.datetime.now(dt.timezone.utc) - dt.timedelta(days=days_ago):%y%m%d}"


class BuildSupport(SQLAdapter):
    @available
    def staging_suffix(self) -> str:
        """Ends a name that no other run uses. Its date tells later runs when to drop it."""
        return f"__dbt_tmp_{_day()}_{secrets.token_hex(4)}"

    @available
    def abandoned_staging_tables(self, staging: BaseRelation) -> list[BaseRelation]:
        """The same model's staging tables from before yesterday, which killed runs left."""
        stem = str(staging.name).rsplit("_", 2)[0]
        dated = re.compile(rf"{re.escape(stem)}(?:_(\d{{6}})_[0-9a-f]{{8}})?")
        return [
            each
            for each in self.list_relations(staging.database, str(staging.schema))
            if (found := dated.fullmatch(str(each.name))) and (found[1] or "") < _day(days_ago=1)
        ]

    @available
    def tidy_up_on_failure(self, build: Callable[[Any], Any], run: Mapping[str, Any]) -> Any:
        """Call the macro `build`. If it fails, roll back and drop the tables in `run.staged`."""
        try:
            return build(run)
        except Exception:
            with suppress(DbtRuntimeError):  # The first error is the one to report.
                self.connections.rollback_if_open()
                for table in run["staged"]:
                    self.drop_relation(table)
            raise

    @available
    def may_read(self, sql: str, table: BaseRelation) -> bool:
        home = self.config.credentials.database

        def catalog(database: str, query: str) -> Any:
            visit = f"use {quote(database)};\n{query};\nuse {quote(home)};"
            return self.execute(query if database == home else visit, fetch=True)[1]

        name = reads.Name(table.database or home, str(table.schema), str(table.identifier))
        return reads.may_read(sql, name, catalog)

    @available
    def snapshot_meta_columns(self, column_names: list[str]) -> list[str]:
        """A snapshot's meta columns if all are among the names: dbt's, or a snapshot's own."""
        manifest = self.get_macro_resolver()
        disabled = [node for nodes in getattr(manifest, "disabled", {}).values() for node in nodes]
        renamings = [
            node.config.snapshot_meta_column_names
            for node in (*getattr(manifest, "nodes", {}).values(), *disabled)
            if node.resource_type == "snapshot"
        ]
        present = {name.lower() for name in column_names}
        for renamed in (None, *renamings):
            names = [(getattr(renamed, name, None) or name).lower() for name in META_COLUMNS]
            if present.issuperset(names):
                return names
        return []
