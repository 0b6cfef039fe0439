"""The warehouses that the functional suite can run on, as dbt profile outputs."""

import os

TARGETS = ("embedded", "server", "fabric")


def setting(name, default=None):
    value = os.environ.get(f"FABRICSCD_{name}", default)
    if value is None:
        raise LookupError(f"This target needs the environment variable FABRICSCD_{name}.")
    return value


def profile_output(target, folder):
    """One output of a profiles.yml, without its schema. An embedded warehouse goes in `folder`."""
    if target == "embedded":
        return {"type": "fabricscd", "path": str(folder / "warehouse.duckdb"), "database": "wh"}
    output = {"type": "fabricscd", "server": setting("SERVER"), "database": setting("DATABASE")}
    if target == "fabric":
        return {**output, "authentication": setting("AUTHENTICATION", "CLI")}
    return {
        **output,
        "port": int(setting("PORT", "1433")),
        "authentication": "sql",
        "user": setting("USER"),
        "password": setting("PASSWORD"),
        "trust_cert": setting("TRUST_CERT", "false") == "true",
    }


def dbt_fabric_output(output):
    """The same warehouse as a profile output for Microsoft's dbt-fabric.

    That adapter has no SQL login, so one goes by the name of an Entra password, and the caller
    takes the name out of the connection string. An embedded warehouse gets a made-up login.
    """
    shared = ("database", "user", "password", "trust_cert", "authentication", "threads")
    converted = {
        "type": "fabric",
        "driver": "ODBC Driver 18 for SQL Server",
        "host": output.get("server", "embedded.invalid"),
        "lock_timeout": 0,
        **{key: output[key] for key in shared if key in output},
    }
    if "port" in output:
        converted["host"] += f",{output['port']}"
    if "path" in output:
        converted.update(user="nobody", password="nothing")
    if "password" in converted:
        converted["authentication"] = "ActiveDirectoryPassword"
    return converted
