"""Plays three days of customers through `dbt snapshot`, and prints their history."""

import sys
from pathlib import Path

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


def dbt(*arguments: str) -> None:
    """Run a dbt command on this project, showing only its results and errors."""
    where = ["--project-dir", str(PROJECT), "--profiles-dir", str(PROJECT)]
    if not dbtRunner().invoke([*arguments, *where, "--quiet"]).success:
        sys.exit(f"dbt {arguments[0]} failed.")


def main() -> None:
    for earlier_play in PROJECT.glob("warehouse.duckdb*"):
        earlier_play.unlink()
    dbt("seed")
    for day, story in DAYS.items():
        print(f"{day}: {story}", flush=True)
        dbt("run", "--vars", f"day: '{day}'")
        dbt("snapshot", "--vars", f"day: '{day}'")
    print()
    dbt("show", "--inline", HISTORY, "--limit", "-1")


if __name__ == "__main__":
    main()
