"""The classes of dbt-tests-adapter, with their fixtures respelled in T-SQL."""
