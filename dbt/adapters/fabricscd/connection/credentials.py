"""The keys of a `type: fabricscd` profile, which include those of dbt-fabric."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, fields
from typing import Any

from dbt.adapters.contracts.connection import Credentials
from dbt.adapters.events.logging import AdapterLogger
from dbt_common.exceptions import DbtConfigError

logger = AdapterLogger("fabricscd")

# Each sign-in method, with its other names. Case, underscores and an "ActiveDirectory" prefix
# are ignored.
METHODS = {
    "default": ("auto",),
    "cli": (),
    "service_principal": (),
    "environment": (),
    "managed_identity": ("msi",),
    "workload_identity": (),
    "access_token": (),
    "notebook": ("fabricnotebook", "notebookutils", "synapsespark"),
    "interactive": (),
    "device_code": ("devicecodeflow",),
    "token_credential": (),
    "password": (),
    "integrated": (),
    "windows": ("windows login",),
    "sql": ("sqlpassword",),
}
REQUIRED_KEYS = {
    "service_principal": ("client_id", "client_secret"),
    "workload_identity": ("tenant_id", "client_id", "federated_token_file"),
    "access_token": ("access_token",),
    "token_credential": ("credential_class",),
    "password": ("UID", "PWD"),
    "sql": ("UID", "PWD"),
}
SECRET_KEYS = ("PWD", "client_secret", "access_token")

_NO_LOOKUP = "the server is not looked up by workspace; `server` names it"
_NO_REST_API = "the adapter calls no REST API"
_NO_WAREHOUSE_SNAPSHOTS = "warehouse snapshots are not managed"
_NO_TOKEN_URL = "save the federated token to a file and set `federated_token_file`"
UNSUPPORTED_KEYS = {
    "workspace": _NO_LOOKUP,
    "workspace_id": _NO_LOOKUP,
    "workspace_name": _NO_LOOKUP,
    "api_url": _NO_REST_API,
    "fabric_base_api_uri": _NO_REST_API,
    "powerbi_base_api_uri": _NO_REST_API,
    "token_scope": _NO_REST_API,
    "purview": "nothing is sent to Purview",
    "purview_endpoint": "nothing is sent to Purview",
    "warehouse_snapshot_name": _NO_WAREHOUSE_SNAPSHOTS,
    "warehouse_snapshot_id": _NO_WAREHOUSE_SNAPSHOTS,
    "snapshot_timestamp": _NO_WAREHOUSE_SNAPSHOTS,
    "federated_token_url": _NO_TOKEN_URL,
    "federated_token_header": _NO_TOKEN_URL,
    "trace_flag": "turn on ODBC tracing in the driver manager",
    "SQL_ATTR_TRACE": "turn on ODBC tracing in the driver manager",
}


def _texts_in(value: Any) -> Iterator[str]:
    if isinstance(value, dict | list):
        for part in value.values() if isinstance(value, dict) else value:
            yield from _texts_in(part)
    elif value and value is not True:
        yield str(value)


@dataclass
class FabricScdCredentials(Credentials):
    path: str | None = None
    host: str | None = None
    port: int | None = None
    driver: str | None = None
    authentication: str | None = None
    UID: str | None = None
    PWD: str | None = field(default=None, repr=False)
    windows_login: bool = False
    tenant_id: str | None = None
    client_id: str | None = None
    client_secret: str | None = field(default=None, repr=False)
    access_token: str | None = field(default=None, repr=False)
    access_token_expires_on: int | None = None
    federated_token_file: str | None = None
    credential_class: str | None = None
    credential_kwargs: dict[str, Any] | None = field(default=None, repr=False)
    encrypt: bool = True
    trust_cert: bool = False
    schema_authorization: str | None = None
    retries: int = 3
    login_timeout: int = 0
    query_timeout: int = 0
    lock_timeout: int = 0
    pooling: bool = True

    _ALIASES = {  # noqa: RUF012
        "server": "host",
        "auth": "authentication",
        "user": "UID",
        "username": "UID",
        "pass": "PWD",
        "password": "PWD",
        "trusted_connection": "windows_login",
        "app_id": "client_id",
        "app_secret": "client_secret",
        "TrustServerCertificate": "trust_cert",
        "schema_auth": "schema_authorization",
    }

    @classmethod
    def validate(cls, data: Any) -> None:
        # dbt's own message for a value of the wrong type would print the value.
        for key in SECRET_KEYS:
            if not isinstance(data.get(key), str | None):
                raise DbtConfigError(f"{cls._label(key)} must be text: put it in quotes.")
        if not isinstance(data.get("credential_kwargs"), dict | None):
            raise DbtConfigError("`credential_kwargs` must be a mapping.")
        super().validate(data)

    @classmethod
    def __pre_deserialize__(cls, data: Any) -> Any:
        data = super().__pre_deserialize__(data)
        for key in sorted(data.keys() - {known.name for known in fields(cls)}):
            notice = f"The profile key `{key}` has no effect"
            if key not in UNSUPPORTED_KEYS:
                logger.warning(f"{notice}: the adapter has no such setting.")
            elif data[key]:  # No warning, or a dbt-fabric profile would fail `--warn-error`.
                logger.info(f"{notice}: {UNSUPPORTED_KEYS[key]}.")
        return data

    def __post_init__(self) -> None:
        if bool(self.path) == bool(self.host):
            raise DbtConfigError(
                "Set either `server` (the warehouse's SQL connection string) "
                "or `path` (a file for the embedded engine), and not both."
            )
        for key in ("retries", "login_timeout", "query_timeout", "lock_timeout"):
            if getattr(self, key) < 0:
                raise DbtConfigError(f"`{key}` cannot be negative.")
        method = self.method
        missing = [key for key in REQUIRED_KEYS.get(method, ()) if getattr(self, key) is None]
        if missing:
            keys = " and ".join(map(self._label, missing))
            raise DbtConfigError(f"Signing in with `{method}` needs {keys}.")

    @classmethod
    def _label(cls, key: str) -> str:
        return "`{}`".format({"UID": "user", "PWD": "password"}.get(key, key))

    @property
    def method(self) -> str:
        """The sign-in method, as a key of METHODS."""
        if self.windows_login:
            return "windows"
        if self.authentication is None:
            if self.access_token:
                return "access_token"
            if self.client_secret:
                return "service_principal"
            return "sql" if self.PWD else "default"
        given = self.authentication.lower().replace("_", "").removeprefix("activedirectory")
        for method, other_names in METHODS.items():
            if given in (method.replace("_", ""), *other_names):
                return method
        raise DbtConfigError(
            f"`authentication: {self.authentication}` is unknown. Use one of: {', '.join(METHODS)}."
        )

    def redact(self, text: str) -> str:
        """`text` without this profile's secrets, for messages that come from other libraries."""
        secrets = _texts_in([self.credential_kwargs, *(getattr(self, key) for key in SECRET_KEYS)])
        # As given, and as Python's messages and connection strings escape them.
        spellings = {form for s in secrets for form in (s, repr(s)[1:-1], s.replace("}", "}}"))}
        for spelling in sorted(spellings, key=len, reverse=True):
            # A very short value, such as a number of retries, also occurs inside other words.
            pattern = re.escape(spelling)
            text = re.sub(
                pattern if len(spelling) > 3 else rf"(?<!\w){pattern}(?!\w)", "*****", text
            )
        return text

    @property
    def type(self) -> str:
        return "fabricscd"

    @property
    def unique_field(self) -> str:
        return self.host or self.database

    def _connection_keys(self) -> tuple[str, ...]:
        everywhere = ("database", "schema", "schema_authorization", "retries")
        if self.path:
            return ("path", *everywhere)
        return (
            *("host", "port", *everywhere, "driver", "authentication", "UID", "tenant_id"),
            *("client_id", "encrypt", "trust_cert", "login_timeout", "query_timeout"),
            *("lock_timeout", "pooling"),
        )
