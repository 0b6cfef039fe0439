"""The dbt adapter plugin for Microsoft Fabric Warehouse."""

from dbt.adapters.base import AdapterPlugin

from dbt.adapters.fabricscd.connection.credentials import FabricScdCredentials
from dbt.adapters.fabricscd.impl import FabricScdAdapter
from dbt.adapters.fabricscd.patches import dispatch, packages
from dbt.include.fabricscd import PACKAGE_PATH

Plugin = AdapterPlugin(
    adapter=FabricScdAdapter,  # type: ignore[arg-type]
    credentials=FabricScdCredentials,
    include_path=PACKAGE_PATH,
    project_name="dbt_fabricscd",
)

dispatch.inherit_fabric_macros()
dispatch.show_target_as_fabric()
packages.add_our_macros()
packages.let_our_macros_replace_theirs()
packages.show_target_as_sql_server()
