"""Signing in: by connection string keywords, or with an Entra ID token."""

import pkgutil
import struct
import threading
import time
from collections.abc import Callable
from importlib import import_module
from typing import Any

from dbt.adapters.exceptions import FailedToConnectError

from dbt.adapters.fabricscd.connection.credentials import FabricScdCredentials

SCOPE = "https://database.windows.net/.default"
SQL_COPT_SS_ACCESS_TOKEN = 1256
RENEW_SECONDS_BEFORE_EXPIRY = 300


def login_keywords(credentials: FabricScdCredentials) -> dict[str, str | None]:
    """The keywords with which the driver signs in itself; none when a token is to be used."""
    login = {"UID": credentials.UID, "PWD": credentials.PWD}
    match credentials.method:
        case "sql":
            return login
        case "password":
            return {"Authentication": "ActiveDirectoryPassword", **login}
        case "integrated":
            return {"Authentication": "ActiveDirectoryIntegrated"}
        case "windows":
            return {"Trusted_Connection": "yes"}
        case "service_principal" if not credentials.tenant_id:
            # azure-identity needs the tenant, whereas the driver learns it from the server.
            return {
                "Authentication": "ActiveDirectoryServicePrincipal",
                "UID": credentials.client_id,
                "PWD": credentials.client_secret,
            }
    return {}


class Tokens:
    """One profile's access token, shared by all threads and renewed shortly before it expires."""

    def __init__(self, credentials: FabricScdCredentials) -> None:
        self._credentials = credentials
        self._lock = threading.Lock()
        self._source: Any = None
        self._token = ""
        self._expires_on = 0.0

    def connection_attributes(self) -> dict[int, bytes]:
        encoded = self._current().encode("utf-16-le")
        return {SQL_COPT_SS_ACCESS_TOKEN: struct.pack("<I", len(encoded)) + encoded}

    def _current(self) -> str:
        with self._lock:
            if self._expires_on - time.time() < RENEW_SECONDS_BEFORE_EXPIRY:
                try:
                    self._token, self._expires_on = self._acquire()
                except Exception as error:
                    raise FailedToConnectError(
                        f"Could not get an access token with `{self._credentials.method}`: "
                        + self._credentials.redact(str(error))
                    ) from None
            return self._token

    def _acquire(self) -> tuple[str, float]:
        credentials = self._credentials
        if credentials.method == "access_token":
            expires_on = credentials.access_token_expires_on or float("inf")
            if expires_on < time.time():
                raise ValueError("`access_token_expires_on` has passed.")
            return str(credentials.access_token), expires_on
        if credentials.method == "notebook":
            # The notebook runtime caches and renews its tokens, and does not say when they expire.
            return import_module("notebookutils").credentials.getToken(SCOPE), 0
        if self._source is None:
            self._source = _token_source(credentials)
        token = self._source.get_token(SCOPE)
        return token.token, token.expires_on


def _token_source(credentials: FabricScdCredentials) -> Any:
    if credentials.method == "token_credential":
        factory = pkgutil.resolve_name(str(credentials.credential_class))
        return factory(**(credentials.credential_kwargs or {}))

    from azure import identity  # Slow to import, and most commands never sign in.

    tenant: dict[str, Any] = {"tenant_id": credentials.tenant_id} if credentials.tenant_id else {}
    client: dict[str, Any] = {"client_id": credentials.client_id} if credentials.client_id else {}
    sources: dict[str, Callable[[], Any]] = {
        "default": identity.DefaultAzureCredential,
        "environment": identity.EnvironmentCredential,
        "cli": lambda: identity.AzureCliCredential(**tenant),
        "managed_identity": lambda: identity.ManagedIdentityCredential(**client),
        "device_code": lambda: identity.DeviceCodeCredential(**tenant),
        "interactive": lambda: identity.InteractiveBrowserCredential(
            **tenant, login_hint=credentials.UID
        ),
        "service_principal": lambda: identity.ClientSecretCredential(
            **tenant, **client, client_secret=str(credentials.client_secret)
        ),
        "workload_identity": lambda: identity.WorkloadIdentityCredential(
            **tenant, **client, token_file_path=credentials.federated_token_file
        ),
    }
    return sources[credentials.method]()
