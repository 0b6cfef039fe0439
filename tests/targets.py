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
