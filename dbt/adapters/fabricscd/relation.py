"""Tables and views as dbt renders them into T-SQL."""

import datetime as dt
from dataclasses import dataclass

from dbt.adapters.base.relation import BaseRelation, EventTimeFilter
from dbt_common.exceptions import DbtRuntimeError

from dbt.adapters.fabricscd.tsql import quote

MAX_NAME_LENGTH = 128


@dataclass(frozen=True, eq=False, repr=False)
class FabricScdRelation(BaseRelation):
    def __post_init__(self) -> None:
        if self.identifier and self.type and len(self.identifier) > MAX_NAME_LENGTH:
            raise DbtRuntimeError(
                f"The name '{self.identifier}' is longer than {MAX_NAME_LENGTH} characters."
            )

    def quoted(self, identifier: str) -> str:
        return quote(identifier) if self.quote_character else identifier

    def render_limited(self) -> str:
        if self.limit is None:
            return self.render()
        return f"(select top {self.limit} * from {self.render()}){self._render_limited_alias()}"

    def _render_subquery_alias(self, namespace: str) -> str:
        alias = f"_dbt_{namespace}_subq_{self.table}"[:MAX_NAME_LENGTH]
        return f" {alias if alias.isidentifier() else quote(alias)}" if self.require_alias else ""

    def _render_event_time_filtered(self, event_time_filter: EventTimeFilter) -> str:
        return self.event_time_predicate(
            event_time_filter.field_name, event_time_filter.start, event_time_filter.end
        )

    @staticmethod
    def event_time_predicate(
        column: str, start: dt.datetime | None, end: dt.datetime | None
    ) -> str:
        """True for `start <= column < end`, in UTC, whatever the column's date or time type."""
        return " and ".join(
            f"{column} {operator} cast('{_utc(bound)}' as datetime2(6))"
            for operator, bound in ((">=", start), ("<", end))
            if bound
        )


def _utc(moment: dt.datetime) -> dt.datetime:
    return moment.astimezone(dt.timezone.utc).replace(tzinfo=None) if moment.tzinfo else moment
