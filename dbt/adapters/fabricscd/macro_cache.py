"""Keeps compiled macros between commands. dbt compiles each one anew in every process."""

from contextlib import suppress
from functools import cache
from importlib.metadata import version
from typing import Any

from dbt_common.clients.jinja import get_environment, template_cache
from jinja2 import DictLoader, Environment, FileSystemBytecodeCache, Template

from dbt.adapters.fabricscd.dispatch import PROJECT_NAME

# A project's own macros may hold secrets, so they stay out of the cache.
CACHED_PACKAGES = (PROJECT_NAME, "dbt")


@cache
def _environment() -> Environment:
    """Jinja's cache is a folder of this user's alone, and notices when a macro's text changes."""
    environment = get_environment()
    compiler = f"{version('jinja2')}-{version('dbt-common')}"
    environment.bytecode_cache = FileSystemBytecodeCache(pattern=f"fabricscd-{compiler}-%s")
    return environment


def _load(macro: Any) -> Template:
    name = f"{macro.package_name}.{macro.name}"
    return DictLoader({name: macro.macro_sql}).load(_environment(), name, _environment().globals)


def cache_compiled_macros() -> None:
    """dbt has no hook for this, so its lookup of a macro's template is extended."""
    get_template, templates = template_cache.get_node_template, template_cache.file_cache

    def with_cache(macro: Any) -> Template:
        package = getattr(macro, "package_name", None)
        if package in CACHED_PACKAGES and macro.macro_sql not in templates:
            # If the folder is unwritable, shared or damaged, dbt compiles the macro as usual.
            with suppress(Exception):
                templates[macro.macro_sql] = _load(macro)
        return get_template(macro)

    template_cache.get_node_template = with_cache  # type: ignore[method-assign, assignment]
