"""What the snapshot engine cannot do in Jinja: start a run again, and watch its transaction."""

import re
from collections.abc import Callable
from typing import Any

from dbt.adapters.base.meta import AdapterMeta, available
from dbt_common.exceptions import DbtDatabaseError

from dbt.adapters.fabricscd.connection.errors import ConnectionLost, WriteConflict
from dbt.adapters.fabricscd.connection.manager import FabricScdConnectionManager
from dbt.adapters.fabricscd.connection.pool import pause_before_retry

Run = dict[str, Any]
"""A macro's record of its tries, as `scd_new_run` describes it."""

# The number that `scd_refuse_conflict` gives, and a work table that the winner swept up.
_OVERTAKEN = re.compile(
    r"\(51701\)|Invalid object name '[^#']*scd__work_|scd__work_\w+\" does not exist"
)
_CREATED_MEANWHILE = re.compile(
    r"\((2714|15335|24505)\)|pg_type_typname_nsp_index|pg_class_relname_nsp_index"
)
_TEMP_TABLE_REFUSED = "(15816)"
_IN_TABLE = "ordinary_table"
_HOOK_COMMITTED = (
    "\nThe run was not started again, since a hook has committed and would take effect twice."
)


def _may_start_again(error: DbtDatabaseError, run: Run) -> bool:
    if isinstance(error, ConnectionLost):
        return bool(run["repeatable"])
    if isinstance(error, WriteConflict) or _OVERTAKEN.search(error.msg):
        return True
    # A batch cannot catch this refusal if it comes while the batch is compiled.
    fallbacks = run.get("fallbacks")
    if _TEMP_TABLE_REFUSED in error.msg and fallbacks is not None and _IN_TABLE not in fallbacks:
        fallbacks.append(_IN_TABLE)
        return True
    return bool(run["creating"] and _CREATED_MEANWHILE.search(error.msg))


class SnapshotSupport(metaclass=AdapterMeta):
    config: Any
    connections: FabricScdConnectionManager

    @available
    def run_with_retries(self, attempt: Callable[[Run], Any], run: Run) -> Any:
        """Call the macro `attempt` until it wins. A failed attempt has been rolled back whole."""
        for number in range(self.config.credentials.retries):
            try:
                return attempt(run)
            except DbtDatabaseError as error:
                if not _may_start_again(error, run):
                    raise
                if run.get("hook_committed"):
                    raise DbtDatabaseError(error.msg + _HOOK_COMMITTED) from error
                pause_before_retry(number, error.msg)
        return attempt(run)

    @available
    def run_hooks_in_transaction(
        self, run: Run, run_hooks: Callable[..., Any], hooks: list[Any]
    ) -> None:
        """Also what the hooks send while they are rendered is in it, unless they commit."""
        handle = self.connections.begin().handle
        before = handle.lasting_writes
        try:
            run_hooks(hooks, inside_transaction=True)
        finally:
            run["hook_committed"] |= handle.lasting_writes != before

    @available
    def transaction_has_ended(self) -> None:
        """The engine has sent its own COMMIT, so dbt need not send another."""
        self.connections.get_thread_connection().handle.forget_transaction()

    @available
    def rewrite_file_when_done(self) -> None:
        """For an erasure in an embedded warehouse."""
        self.connections.pool.rewrite_file_when_done()
