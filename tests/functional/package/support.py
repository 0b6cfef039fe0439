"""Helpers for projects that run under dbt-fabric."""

import shutil
from pathlib import Path

import yaml

REPOSITORY = Path(__file__).parents[3]
OPT_IN_FILE = "macros/snapshot.sql"
SNAPSHOT_OPT_IN = """
{% materialization snapshot, adapter='fabric' %}
  {{ return(fabricscd.scd_snapshot()) }}
{% endmaterialization %}
"""
CLONE_OPT_IN = """
{% materialization clone, adapter='fabric' %}
  {% do fabricscd.scd_guard_clone() %}
  {{ return((dbt.materialization_clone_fabric or dbt.materialization_clone_default)()) }}
{% endmaterialization %}
"""
OPT_IN = SNAPSHOT_OPT_IN + CLONE_OPT_IN
KEEP_DBTS_SNAPSHOTS = ("--vars", "fabricscd_require_opt_in: false")
STATE = "case when dbt_valid_to is null or dbt_valid_to > '9000-01-01' then 'open' else 'ended' end"


def copy_package(project_root):
    """Only the files that docs/package.md says to commit where `dbt deps` does not run."""
    package = Path(project_root, "dbt_packages/fabricscd")
    (macros,) = yaml.safe_load((REPOSITORY / "dbt_project.yml").read_bytes())["macro-paths"]
    shutil.copytree(REPOSITORY / macros, package / macros)
    shutil.copy(REPOSITORY / "dbt_project.yml", package)


def versions(scd, name):
    return scd.rows(name, f"id, v, {STATE} as state")
