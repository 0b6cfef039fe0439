"""Makes popular dbt packages speak T-SQL, as if they shipped with support for this adapter.

Each folder under `include/fabricscd/packages` is named for a package. Its macros join that package
when a project installs it. So they cost other projects no parsing, need no `dispatch` entry, and
hide no macro of the same name elsewhere. dbt has no hook for any of this.
"""

from pathlib import Path
from typing import Any, cast

from dbt.config.runtime import RuntimeConfig
from dbt.context.manifest import ManifestContext
from dbt.contracts.graph.manifest import Manifest

from dbt.include.fabricscd import PACKAGE_PATH

FOLDER = Path(PACKAGE_PATH, "packages")
SUPPORTED = frozenset(folder.name for folder in FOLDER.iterdir())
# Its models quote reserved words and compare bits only for this `target.type`.
WRITTEN_FOR_SQL_SERVER = "dbt_artifacts"


def search_packages_before_dbt(project: Any) -> None:
    """dbt-fabric needs `dbt` first in a search order. Here, its `date` would hide dbt_date's."""
    for entry in project.dispatch:
        if entry["macro_namespace"] in SUPPORTED:
            entry["search_order"] = sorted(entry["search_order"], key=lambda name: name == "dbt")


def add_our_macros() -> None:
    new_project = RuntimeConfig.new_project

    def with_our_macros(root: RuntimeConfig, project_root: str) -> RuntimeConfig:
        package = new_project(root, project_root)
        if root.credentials.type == "fabricscd" and package.project_name in SUPPORTED:
            package.macro_paths = [*package.macro_paths, str(FOLDER / package.project_name)]
        return package

    RuntimeConfig.new_project = with_our_macros  # type: ignore[method-assign, assignment]


def let_our_macros_replace_theirs() -> None:
    """Some macros never dispatch, so ours takes the same name. Either may be read first."""
    add_macro = Manifest.add_macro

    def unless_replaced(manifest: Manifest, source_file: Any, macro: Any) -> None:
        first = manifest.macros.get(macro.unique_id)
        if first and _is_ours(first):
            return
        if first and _is_ours(macro):
            del manifest.macros[first.unique_id]
            cast(Any, manifest.files[first.file_id]).macros.remove(first.unique_id)
        add_macro(manifest, source_file, macro)

    Manifest.add_macro = unless_replaced  # type: ignore[method-assign, assignment]


def _is_ours(macro: Any) -> bool:
    return Path(macro.original_file_path).is_relative_to(FOLDER)


def show_target_as_sql_server() -> None:
    initialize = ManifestContext.__init__

    def for_package(context: ManifestContext, *args: Any, **kwargs: Any) -> None:
        initialize(context, *args, **kwargs)
        ours = context.config.credentials.type == "fabricscd"
        if ours and context.search_package == WRITTEN_FOR_SQL_SERVER:
            context.target_dict["type"] = "sqlserver"

    ManifestContext.__init__ = for_package  # type: ignore[method-assign, assignment]
