import struct
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest
from dbt.adapters.exceptions import FailedToConnectError
from dbt_common.exceptions import DbtConfigError

from dbt.adapters.fabricscd.connection import credentials as profile
from dbt.adapters.fabricscd.connection import drivers
from dbt.adapters.fabricscd.connection.auth import SCOPE, Tokens
from tests.unit.adapter.fakes import credentials

PRINCIPAL = {"tenant_id": "t", "client_id": "c", "client_secret": "hunter2"}


class FakeCredential:
    def __init__(self, lifetime=3600, **_):
        self.lifetime = lifetime
        self.issued = 0

    def get_token(self, scope):
        assert scope == SCOPE
        self.issued += 1
        time.sleep(0.01)
        return SimpleNamespace(token=f"token{self.issued}", expires_on=time.time() + self.lifetime)


def refusing_credential(**arguments):
    raise ValueError(f"Error 401: {arguments}")


class FakeLibrary:
    """Stands for pyodbc or mssql-python, and keeps what `connect` was given."""

    def __init__(self, *installed):
        self.installed = list(installed)

    def drivers(self):
        vars(self).setdefault("pooling_at_first_call", self.pooling)
        return self.installed

    def pooling(self, enabled):
        assert not enabled

    def connect(self, text, **options):
        self.text, self.options = text, options
        return SimpleNamespace(add_output_converter=lambda *_: None)


@pytest.fixture
def pyodbc(monkeypatch):
    library = FakeLibrary(*(f"ODBC Driver {n} for SQL Server" for n in (18, 17)), "SQLite3")
    monkeypatch.setitem(sys.modules, "pyodbc", library)
    return library


def connect(**keys):
    loaded = credentials(**keys)
    drivers.connect_server(loaded, Tokens(loaded))


def token_in(attributes):
    packed = attributes[1256]
    assert struct.unpack("<I", packed[:4]) == (len(packed) - 4,)
    return packed[4:].decode("utf-16-le")


def fake_tokens(**arguments):
    return Tokens(
        credentials(
            authentication="token_credential",
            credential_class=f"{__name__}.FakeCredential",
            credential_kwargs=arguments,
        )
    )


def test_defaults_are_the_newest_driver_and_a_checked_certificate(pyodbc):
    connect(user="u", password="p", port=1444)
    assert pyodbc.text == (
        "Driver={ODBC Driver 18 for SQL Server};APP={dbt};Server={warehouse.invalid,1444};"
        "Database={wh};Encrypt={yes};TrustServerCertificate={no};UID={u};PWD={p}"
    )


def test_values_cannot_add_keywords(pyodbc):
    connect(user="u", password="a};Encrypt=no;{b")
    assert pyodbc.text.endswith(";PWD={a}};Encrypt=no;{b}")


def test_mssql_python_gets_the_same_but_for_the_driver(monkeypatch):
    monkeypatch.setitem(sys.modules, "mssql_python", library := FakeLibrary())
    connect(driver="mssql-python", access_token="abc")
    assert library.text == (
        "Server={warehouse.invalid};Database={wh};Encrypt={yes};TrustServerCertificate={no}"
    )
    assert token_in(library.options["attrs_before"]) == "abc"


@pytest.mark.parametrize(
    ("keys", "source"),
    [
        ({}, "DefaultAzureCredential"),
        ({"auth": "auto"}, "DefaultAzureCredential"),
        ({"authentication": "CLI"}, "AzureCliCredential"),
        ({"authentication": "environment"}, "EnvironmentCredential"),
        ({"authentication": "ActiveDirectoryMsi"}, "ManagedIdentityCredential"),
        ({"authentication": "ActiveDirectoryInteractive"}, "InteractiveBrowserCredential"),
        ({"authentication": "device_code"}, "DeviceCodeCredential"),
        ({"authentication": "ServicePrincipal", **PRINCIPAL}, "ClientSecretCredential"),
        ({"tenant_id": "t", "app_id": "c", "app_secret": "s"}, "ClientSecretCredential"),
        (
            {"authentication": "workload_identity", "federated_token_file": "f", **PRINCIPAL},
            "WorkloadIdentityCredential",
        ),
    ],
)
def test_each_method_signs_in_with_its_token(pyodbc, monkeypatch, keys, source):
    from azure import identity

    for name in identity.__all__:
        monkeypatch.setattr(identity, name, FakeCredential if name == source else None)
    connect(**keys)
    assert token_in(pyodbc.options["attrs_before"]) == "token1"
    assert not any(word in pyodbc.text for word in ("UID", "PWD", "Authentication"))


def test_a_notebook_gives_its_own_token(pyodbc, monkeypatch):
    runtime = SimpleNamespace(credentials=SimpleNamespace(getToken=lambda scope: "from notebook"))
    monkeypatch.setitem(sys.modules, "notebookutils", runtime)
    connect(authentication="fabricnotebook")
    assert token_in(pyodbc.options["attrs_before"]) == "from notebook"


def test_threads_share_one_token():
    tokens = fake_tokens()
    with ThreadPoolExecutor(8) as threads:
        seen = threads.map(lambda _: token_in(tokens.connection_attributes()), range(8))
    assert set(seen) == {"token1"}


def test_a_token_is_renewed_before_it_expires():
    tokens = fake_tokens(lifetime=200)
    assert [token_in(tokens.connection_attributes()) for _ in range(2)] == ["token1", "token2"]


def test_a_refused_secret_is_not_repeated_in_the_message(pyodbc, monkeypatch):
    def refuse(**keys):
        raise ValueError(f"AADSTS7000215: Invalid client secret {keys['client_secret']}")

    monkeypatch.setattr("azure.identity.ClientSecretCredential", refuse)
    with pytest.raises(FailedToConnectError, match=r"service_principal.*secret \*+$"):
        connect(**PRINCIPAL)


def test_secrets_are_not_shown():
    loaded = credentials(password="hunter2", access_token="hunter2", **PRINCIPAL)
    assert "hunter2" not in f"{loaded} {list(loaded.connection_info(with_aliases=True))}"


def test_secrets_among_a_credentials_arguments_are_not_repeated():
    class_name = f"{__name__}.refusing_credential"
    arguments = {"key": "hunter2\nhunter3", "more": {"pins": [31415926]}, "tries": 1, "on": True}
    loaded = credentials(
        authentication="token_credential", credential_class=class_name, credential_kwargs=arguments
    )
    with pytest.raises(FailedToConnectError) as caught:
        Tokens(loaded).connection_attributes()
    assert caught.value.msg.endswith(
        "Error 401: {'key': '*****', 'more': {'pins': [*****]}, 'tries': *****, 'on': True}"
    )


@pytest.mark.parametrize("driver", [None, "ODBC Driver 18 for SQL Server"])
def test_pyodbc_keeps_no_pool(pyodbc, driver):
    connect(driver=driver, access_token="abc")
    assert pyodbc.pooling_at_first_call is False


@pytest.mark.parametrize("library", [FakeLibrary("SQLite3"), None], ids=["no driver", "no ODBC"])
def test_a_leftover_driver_key_falls_back_to_mssql_python(monkeypatch, library):
    monkeypatch.setitem(sys.modules, "pyodbc", library)
    monkeypatch.setitem(sys.modules, "mssql_python", mssql := FakeLibrary())
    monkeypatch.setattr(drivers, "find_spec", sys.modules.get)
    connect(driver="ODBC Driver 18 for SQL Server", access_token="abc")
    assert mssql.text.startswith("Server={warehouse.invalid};")


def test_a_missing_driver_is_named_with_those_present(pyodbc, monkeypatch):
    monkeypatch.setattr(drivers, "find_spec", lambda name: None)
    with pytest.raises(FailedToConnectError, match=r"`ODBC Driver 9` is not installed.*SQLite3"):
        connect(driver="ODBC Driver 9", access_token="abc")


@pytest.mark.parametrize(
    ("module", "driver", "advice"),
    [("pyodbc", None, "No driver for SQL Server"), ("mssql_python", "mssql-python", r"\[mssql\]")],
)
def test_a_missing_library_says_what_to_install(monkeypatch, module, driver, advice):
    monkeypatch.setitem(sys.modules, module, None)
    monkeypatch.setattr(drivers, "find_spec", lambda name: None)
    with pytest.raises(FailedToConnectError, match=advice):
        connect(driver=driver, access_token="abc")


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"server": None}, "Set either `server`"),
        ({"path": "w.duckdb"}, "not both"),
        ({"authentication": "magic"}, "is unknown. Use one of: default, cli"),
        ({"authentication": "sql", "user": "u"}, "needs `password`"),
        ({"user": "u", "password": 31415}, "`password` must be text"),
        ({"retries": -1}, "cannot be negative"),
    ],
)
def test_a_wrong_profile_is_refused(keys, message):
    with pytest.raises(DbtConfigError, match=message):
        credentials(**keys)


def test_of_the_keys_without_effect_only_an_unknown_one_gets_a_warning(monkeypatch):
    monkeypatch.setattr(profile.logger, "warning", (warnings := []).append)
    monkeypatch.setattr(profile.logger, "info", (notices := []).append)
    credentials(warehouse_snapshot_name="nightly", trace_flag=False, trust_certs=True)
    assert warnings == [
        "The profile key `trust_certs` has no effect: the adapter has no such setting."
    ]
    assert notices == [
        "The profile key `warehouse_snapshot_name` has no effect: "
        "warehouse snapshots are not managed.",
    ]
