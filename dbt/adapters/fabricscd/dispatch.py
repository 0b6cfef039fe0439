"""Where dbt looks for this adapter's macros, so that code written for dbt-fabric is found."""

from collections.abc import Iterable
from pathlib import PurePath
from typing import Any

from dbt.adapters.factory import FACTORY

PROJECT_NAME = "dbt_fabricscd"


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


def offer_dbt_utils_macros(project: Any) -> None:
    """Let dbt_utils find the adapter's T-SQL versions of its macros before its own defaults."""
    order = project.get_macro_search_order("dbt_utils") or [project.project_name, "dbt_utils"]
    if "dbt" in order or "dbt_utils" not in order:
        return
    position = order.index("dbt_utils")
    order = [*order[:position], "dbt", *order[position:]]
    project.dispatch = [{"macro_namespace": "dbt_utils", "search_order": order}, *project.dispatch]


def skipped_fabric_macros(macros: Iterable[Any], project_name: str) -> list[str]:
    """The project's overrides for dbt-fabric that lose to the adapter's own macro."""
    macros = list(macros)
    built_in = {
        macro.name
        for macro in macros
        # For dbt_utils the project is searched first, so its `fabric__` macros do win.
        if macro.package_name == PROJECT_NAME and "dbt_utils" not in PurePath(macro.path).parts
    }
    own = {macro.name: macro for macro in macros if macro.package_name == project_name}
    return sorted(
        name
        for name, macro in own.items()
        if _renamed(name) in built_in - own.keys()
        # The dbt package's opt-in calls the same engine as the adapter's materialization.
        and "scd_snapshot" not in macro.macro_sql
    )


def _renamed(name: str) -> str | None:
    if name.startswith("fabric__"):
        return "fabricscd" + name.removeprefix("fabric")
    if name.startswith("materialization_") and name.endswith("_fabric"):
        return name + "scd"
    return None
