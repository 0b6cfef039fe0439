# The dbt package: the adapter's snapshot macros, for projects on dbt-fabric. See docs/package.md.
name: fabricscd
config-version: 2
require-dbt-version: [">=1.9.0", "<2.0.0"]

macro-paths: [dbt/include/fabricscd/macros/scd]
# dbt would otherwise read the Python suite's YAML files as dbt properties.
test-paths: []

on-run-start: "{{ fabricscd.scd_require_opt_in() }}"
