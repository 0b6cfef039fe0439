"""Runs statements: control flow in Python, and everything that touches rows in DuckDB."""
