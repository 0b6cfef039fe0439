{# Fails with each fact that points at another version than the one at its time. On a column, that is the `key`. #}
{% test scd_keys_match(model, dimension, on=none, at=none, key=none, column_name=none) -%}
  {#- While dbt parses a test, it offers only the macros that the test calls by name. -#}
  {%- if execute -%}
    {%- set scd = dbt if dbt.scd_quote else fabricscd -%}
select * from {{ scd.scd_stale_facts(model, dimension, on, at, key or column_name) }} as stale
  {%- endif -%}
{%- endtest %}
