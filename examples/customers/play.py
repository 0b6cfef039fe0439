"""Plays three days of customers through `dbt snapshot`, and prints their history."""

import sys
from pathlib import Path
from typing import Any

from dbt.cli.main import dbtRunner

PROJECT = Path(__file__).resolve().parent
DAYS = {
    "2026-03-01": "Ada, Bruno and Chen sign up",
    "2026-03-02": "Ada moves to Leeds, and Dara signs up",
    "2026-03-03": "Ada moves to York, and Bruno leaves",
}
HISTORY = """
select name, city, dbt_valid_from, dbt_valid_to
from {{ ref('customer_history') }}
order by customer_id, dbt_valid_from
"""


def dbt(*arguments: str) -> Any:
    """Run a dbt command on this project, showing only errors."""
    where = ["--project-dir", str(PROJECT), "--profiles-dir", str(PROJECT)]
    outcome = dbtRunner().invoke([*arguments, *where, "--log-level", "error"])
    if not outcome.success:
        sys.exit(f"dbt {arguments[0]} failed.")
    return outcome.result


def main() -> None:
    for earlier_play in PROJECT.glob("warehouse.duckdb*"):
        earlier_play.unlink()
    dbt("seed")
    for day, story in DAYS.items():
        print(f"{day}: {story}", flush=True)
        dbt("run", "--vars", f"day: '{day}'")
        dbt("snapshot", "--vars", f"day: '{day}'")
    print()
    (shown,) = dbt("show", "--inline", HISTORY, "--limit", "-1")
    shown.agate_table.print_table()


if __name__ == "__main__":
    main()
