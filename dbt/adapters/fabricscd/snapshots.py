"""What the snapshot engine cannot do in Jinja: start a run again, and return structured counts."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from dbt.adapters.base.meta import AdapterMeta, available
from dbt.adapters.contracts.connection import AdapterResponse
from dbt_common.exceptions import DbtDatabaseError

from dbt.adapters.fabricscd.errors import ConnectionLost, WriteConflict
from dbt.adapters.fabricscd.pool import pause_before_retry

# The number that `scd_throw_overtaken_sql` throws, and a rival that created the table first.
_OVERTAKEN = re.compile(r"\(51701\)")
_CREATED_MEANWHILE = re.compile(r"\(2714\)|pg_type_typname_nsp_index|pg_class_relname_nsp_index")


@dataclass
class SnapshotResponse(AdapterResponse):
    counts: dict[str, int] = field(default_factory=dict)


def _may_start_again(error: DbtDatabaseError, run: Mapping[str, Any]) -> bool:
    if isinstance(error, ConnectionLost):
        return bool(run["repeatable"])
    if isinstance(error, WriteConflict) or _OVERTAKEN.search(error.msg):
        return True
    return bool(run["creating"] and _CREATED_MEANWHILE.search(error.msg))


class SnapshotSupport(metaclass=AdapterMeta):
    config: Any

    @available
    def run_with_retries(
        self, attempt: Callable[[Mapping[str, Any]], Any], run: Mapping[str, Any]
    ) -> Any:
        """Call the macro `attempt` until it wins. A failed attempt has been rolled back whole.

        The macro keeps `run` up to date: `repeatable` if a new session may do it all again, and
        `creating` while it creates the table.
        """
        for number in range(self.config.credentials.retries):
            try:
                return attempt(run)
            except DbtDatabaseError as error:
                if not _may_start_again(error, run):
                    raise
                pause_before_retry(number, error.msg)
        return attempt(run)

    @available
    def snapshot_response(
        self, message: str, rows_affected: int, counts: dict[str, int]
    ) -> SnapshotResponse:
        return SnapshotResponse(message, "SNAPSHOT", rows_affected, counts=counts)
