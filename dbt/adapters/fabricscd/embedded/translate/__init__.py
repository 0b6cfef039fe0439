"""Typed translation of T-SQL queries and expressions into DuckDB SQL."""
