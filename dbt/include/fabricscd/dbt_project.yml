name: dbt_fabricscd
version: "1.0"
config-version: 2
macro-paths: [macros]
