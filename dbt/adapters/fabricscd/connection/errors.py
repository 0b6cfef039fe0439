"""Turns the errors of pyodbc, mssql-python and the embedded engine into dbt's."""

import re

from dbt.adapters.exceptions import FailedToConnectError
from dbt_common.exceptions import DbtDatabaseError

from dbt.adapters.fabricscd.connection.credentials import FabricScdCredentials


class WriteConflict(DbtDatabaseError):
    """Another transaction won. This one was rolled back, so running it again is safe."""


class ConnectionLost(DbtDatabaseError):
    """The session ended or the service asked for a retry. A write may or may not have landed."""


CONFLICT_NUMBERS = {1205, 3960, 3961, 24556, 24706}
TRANSIENT_NUMBERS = {
    *(6005, 24603, 24604, 24722, 24723, 24726, 24730, 24760, 24775, 24786),  # Fabric
    *(40197, 40501, 40613, 49918, 49919, 49920),  # Azure SQL, which Fabric's docs refer to
}
LOST_STATES = {"08S01", "08S02", "08003", "08007", "40003"}

# These numbers have other meanings too, so their words decide: 24804, a failed login, and none.
_TOLD_BY_WORDS = {24804, 18456, 0}
_LOST_WORDS = re.compile(r"system update|connection is broken", re.IGNORECASE)
BEING_UPDATED = re.compile(r"system update|SHUTDOWN is in progress", re.IGNORECASE)
# A message holds one or more records, each of which ends in its number.
_NUMBER = re.compile(r"\((\d+)\)(?= \(SQL\w+\)|; \[|$)")
_DRIVER_TAGS = re.compile(r"\[(Microsoft|unixODBC|ODBC Driver \d+ for SQL Server|SQL Server)\]")

# What a failed login means, by the first pattern that its message matches.
_LOGIN_ADVICE = (
    (BEING_UPDATED.pattern, "{host} is unavailable during a system update. Try again later."),
    (
        r"Cannot open database|database .* does not exist|database was not found",
        "The warehouse `{database}` was not found on {host}, or this identity may not open it. "
        "Check `database`, including its letter case.",
    ),
    (
        r"certificate",
        "The certificate of {host} could not be verified. "
        "For a test server with a self-signed one, set `trust_cert: true`.",
    ),
    (
        r"Login failed|authentication failed|AADSTS|Invalid authorization",
        "{host} refused the sign-in with `{method}`. Check the user or client id and its secret.",
    ),
    (
        r"Login timeout|TCP Provider|not found or not accessible|unable to establish",
        "{host} could not be reached. Check `server`, `port` and the network.",
    ),
)


def without_driver_tags(text: str) -> str:
    return _DRIVER_TAGS.sub("", text).strip()


def _state_and_text(error: Exception) -> tuple[str, str]:
    state, text = error.args if len(error.args) == 2 else ("", error)
    if hasattr(error, "ddbc_error"):  # mssql-python keeps the parts in attributes.
        state, number = getattr(error, "sqlstate", ""), getattr(error, "native_error", 0)
        text = f"{error.ddbc_error} ({number or 0})"
    return str(state), without_driver_tags(str(text))


def statement_error(error: Exception) -> DbtDatabaseError:
    state, text = _state_and_text(error)
    pieces = _NUMBER.split(text)
    records = list(zip(pieces[::2], map(int, pieces[1::2]), strict=False)) or [(text, 0)]
    numbers = {number for _, number in records}
    if numbers & CONFLICT_NUMBERS:
        return WriteConflict(text)
    # Other errors quote users' data, which may hold any words.
    by_words = any(_LOST_WORDS.search(words) for words, n in records if n in _TOLD_BY_WORDS)
    if state in LOST_STATES or numbers & TRANSIENT_NUMBERS or by_words:
        return ConnectionLost(text)
    return DbtDatabaseError(text)


def login_error(error: Exception, credentials: FabricScdCredentials) -> FailedToConnectError:
    text = credentials.redact(_state_and_text(error)[1])
    for pattern, advice in _LOGIN_ADVICE:
        if credentials.host and re.search(pattern, text, re.IGNORECASE):
            names = {key: getattr(credentials, key) for key in ("host", "database", "method")}
            return FailedToConnectError(f"{advice.format(**names)}\nThe driver said: {text}")
    return FailedToConnectError(text)


def login_may_succeed_later(error: Exception) -> bool:
    if isinstance(statement_error(error), ConnectionLost):
        return True
    return bool(re.search(r"Login timeout|TCP Provider", _state_and_text(error)[1]))
