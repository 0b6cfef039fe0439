"""The dbt adapter plugin for Microsoft Fabric Warehouse."""

from dbt.adapters.base import AdapterPlugin

from dbt.adapters.fabricscd.connection.credentials import FabricScdCredentials
from dbt.adapters.fabricscd.impl import FabricScdAdapter
from dbt.adapters.fabricscd.patches.dispatch import (
    PROJECT_NAME,
    inherit_fabric_macros,
    show_target_as_fabric,
)
from dbt.adapters.fabricscd.patches.packages import support_packages
from dbt.include.fabricscd import PACKAGE_PATH

Plugin = AdapterPlugin(
    adapter=FabricScdAdapter,  # type: ignore[arg-type]
    credentials=FabricScdCredentials,
    include_path=PACKAGE_PATH,
    project_name=PROJECT_NAME,
)

inherit_fabric_macros()
show_target_as_fabric()
support_packages()
