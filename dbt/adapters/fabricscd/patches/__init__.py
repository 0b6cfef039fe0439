"""Changes to dbt itself, where it has no hook. docs/design.md lists each."""
