"""A strict stand-in for a Fabric warehouse in a DuckDB file. See docs/embedded-engine.md."""

from .connection import Connection, Cursor, connect
from .errors import Error

__all__ = ["Connection", "Cursor", "Error", "connect"]
