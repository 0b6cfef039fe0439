{# The open version of each key that is not deleted. #}
{% macro scd_current(snapshot, known_at=none, estimate=false) -%}
  {%- if execute -%}
    {%- set scd = dbt if dbt.scd_quote else fabricscd -%}
    {%- set history = scd.scd_readable_at(snapshot, known_at, estimate) -%}
(select * from {{ history.rows }}
where {{ scd.scd_history_open_sql(history) }}
    {{- '\n    and ' ~ scd.scd_history_deleted_sql(history) ~ ' = 0' if 'is_deleted' in history.meta }})
  {%- endif -%}
{%- endmacro %}


{# The version of each key that was valid at `time`. #}
{% macro scd_as_of(snapshot, time, known_at=none, estimate=false) -%}
  {%- if execute -%}
    {%- set scd = dbt if dbt.scd_quote else fabricscd -%}
    {%- set history, written = scd.scd_readable_at(snapshot, known_at, estimate), scd.scd_written_time(time) -%}
    {#- A time in the past comes before any former sentinel that has to be looked for. -#}
    {%- set is_past = written and written <= history.probe.now and not history.former -%}
    {%- set is_open = scd.scd_history_open_sql(dict(history, settled=is_past or history.settled)) -%}
(select * from {{ history.rows }}
where {{ scd.scd_history_valid_sql(history, scd.scd_history_moment_sql(time), is_open) }})
  {%- endif -%}
{%- endmacro %}


{# A join condition: true where the version under `alias` was valid at `time`. #}
{% macro scd_valid_at(snapshot, alias, time, known_at=none) -%}
  {%- if execute -%}
    {%- set scd = dbt if dbt.scd_quote else fabricscd -%}
    {%- set history, prefix = scd.scd_readable(snapshot, false), alias ~ '.' -%}
    {%- if known_at is not none -%}
      {%- set time, known_at = scd.scd_history_moment_sql(time, true), scd.scd_history_moment_sql(known_at) -%}
      {{- return(scd.scd_known_valid_sql(history, alias, time, known_at)) -}}
    {%- endif -%}
    {%- set is_open = scd.scd_history_current_sql(history, prefix) -%}
    {{- scd.scd_history_valid_sql(history, scd.scd_history_moment_sql(time, true), is_open, prefix) -}}
  {%- endif -%}
{%- endmacro %}
