"""Where dbt looks for this adapter's macros, so that code written for dbt-fabric is found."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

from dbt.adapters.factory import FACTORY
from dbt.config.profile import Profile

SNAPSHOT_BUILDING_BLOCKS = (
    "snapshot_staging_table",
    "snapshot_merge_sql",
    "snapshot_hash_arguments",
)
NEVER_CALLED = (
    *("create_csv_table", "reset_csv_table", "load_csv_rows", "get_csv_sql", "get_batch_size"),
    *("build_snapshot_table", "create_columns", "post_snapshot", "get_create_index_sql"),
    # These exist in dbt-fabric alone.
    *("full_refresh_table", "atomic_reload_sql", "atomic_replace_sql", "build_cluster_by_clause"),
    *("build_columns_constraints", "build_model_constraints", "reconcile_model_constraints"),
    "create_or_update_statistics",
)
_BUILT_IN_MATERIALIZATION = re.compile(
    "materialization_(view|table|incremental|seed|snapshot|unit|materialized_view)_fabric"
)


def inherit_fabric_macros() -> None:
    """Make dispatch try `fabricscd__`, then `fabric__`, then `default__`.

    dbt derives that order from a plugin's `dependencies`, but naming `fabric` there would need
    dbt-fabric installed and would load all its macros. So the one lookup that lists the prefixes
    is extended instead. Its answer for every other adapter stays the same.
    """
    type_names = FACTORY.get_adapter_type_names

    def with_fabric(name: str | None) -> list[str]:
        return [*type_names(name), "fabric"] if name == "fabricscd" else type_names(name)

    FACTORY.get_adapter_type_names = with_fabric  # type: ignore[method-assign]


def show_target_as_fabric() -> None:
    """Make `target.type` read `fabric`, which is what projects and packages test for.

    Every Jinja context, those of YAML files too, takes `target` from this one method. dbt itself
    goes by the credentials' type, which stays `fabricscd`, as does `adapter.type()`.
    """
    to_target_dict = Profile.to_target_dict

    def as_fabric(profile: Profile) -> dict[str, Any]:
        target = to_target_dict(profile)
        return {**target, "type": "fabric"} if target["type"] == "fabricscd" else target

    Profile.to_target_dict = as_fabric  # type: ignore[method-assign, assignment]


def skipped_macros(macros: Iterable[Any], project_name: str) -> Iterator[str]:
    """A message for each of the project's overrides that dbt-fabric uses and this adapter skips."""
    own = {macro.name: macro for macro in macros if macro.package_name == project_name}
    for name, macro in sorted(own.items()):
        prefix, _, overridden = name.partition("__")
        # The dbt package's opt-ins ask for what the adapter's materializations do anyway.
        is_opt_in = "scd_snapshot" in macro.macro_sql or "scd_guard_clone" in macro.macro_sql
        if _BUILT_IN_MATERIALIZATION.fullmatch(name) and not is_opt_in:
            successor = f"{name}scd"
            advice = "To keep using it, declare it with adapter='fabricscd'."
        elif prefix in ("fabric", "default") and overridden in SNAPSHOT_BUILDING_BLOCKS:
            successor = f"fabricscd__{overridden}"
            advice = f"Snapshots are staged differently here, and take `{successor}`."
        elif prefix in ("fabricscd", "fabric", "default") and overridden in NEVER_CALLED:
            successor, advice = "", "This adapter's materializations do not call it."
        else:
            continue
        if successor not in own:
            yield f"The project's `{name}` is skipped. {advice}"
