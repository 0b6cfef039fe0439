"""Tables and views as dbt renders them into T-SQL."""

import datetime as dt
from dataclasses import dataclass

from dbt.adapters.base.relation import BaseRelation, EventTimeFilter
from dbt_common.exceptions import DbtRuntimeError

from dbt.adapters.fabricscd.tsql import quote

MAX_NAME_LENGTH = 128
MAX_OFFSET = dt.timedelta(hours=14)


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

    def _render_event_time_filtered(self, period: EventTimeFilter) -> str:
        return self.event_time_predicate(period.field_name, period.start, period.end)

    @staticmethod
    def event_time_predicate(
        column: str, start: dt.datetime | None, end: dt.datetime | None, has_offsets: bool = True
    ) -> str:
        """True for `start <= column < end` in UTC, for a date, a time or text with any offset.

        Offsets need the column converted. A looser test without that lets files be skipped.
        """
        tests = []
        for operator, bound, slack in ((">=", start, -MAX_OFFSET), ("<", end, MAX_OFFSET)):
            if bound:
                utc = bound.replace(tzinfo=None) - (bound.utcoffset() or dt.timedelta())
                loose = f"{column} {operator} cast('{utc + slack * has_offsets}' as datetime2(6))"
                exact = f"cast({column} as datetimeoffset) {operator} '{utc} +00:00'"
                tests += [loose, exact] if has_offsets else [loose]
        return " and ".join(tests)
