{#
  A derived table of the stored versions, or of the open ones: the key and `columns` in the plan's types, and those of
  these `fields` that the table and the config can have.

    scd__from, scd__to  the start and the end, which is NULL on an open version; `scd__end` is the end as it is stored
    scd__updated        `dbt_updated_at`
    scd__deleted        1 for a delete marker
    scd__own_time       an open version's `updated_at`, worked out from its columns as the config now says
    scd__id             the id, which is wide, and so is read only for a project's own staging or merge
#}
{% macro scd_stored_sql(plan, columns=[], only_open=false, fields=['from', 'to', 'updated', 'deleted', 'own_time']) -%}
  {%- set scd, history = dbt if dbt.scd_quote else fabricscd, plan.history -%}
  {%- set expressions, values = scd.scd_key_expressions(plan), [] -%}
  {%- set has_own_time = 'own_time' in fields and scd.scd_has_own_time(plan) -%}
  {%- set inputs = plan.time.inputs if has_own_time and not plan.time.column else [] -%}
  {%- for column in (plan.columns if expressions else plan.key + columns + inputs) | unique(true, 'alias') -%}
    {%- do values.append(scd.scd_named_sql(column.prior, column.alias)) -%}
  {%- endfor -%}
  {%- for column in plan.meta.values() | selectattr('stored') | list + plan.dropped if plan.strategy == 'custom' -%}
    {%- do values.append(scd.scd_named_sql(column.prior or column.quoted, column.alias or column.quoted)) -%}
  {%- endfor -%}
  {%- set rows -%}
select{{ ' ' ~ values | join(', ') ~ ',' if values }}
    {%- for field in fields if field != 'own_time' and (field != 'deleted' or plan.has_markers) %}
            {{ scd.scd_stored_field_sql(plan, field) }} as scd__{{ field }}{{ ',' if not loop.last }}
    {%- endfor %}
    {%- if has_own_time and plan.time.column %},
            {{ scd.scd_own_time_sql(plan, only_open) }} as scd__own_time
    {%- endif %}
        from {{ history.rows }}{{ '\n        where ' ~ scd.scd_history_open_sql(history) if only_open }}
  {%- endset -%}
  {%- do expressions.append(scd.scd_own_time_sql(plan, only_open) ~ ' as scd__own_time') if inputs -%}
(
        {{ scd.scd_with_expressions_sql(rows, expressions) }}
    )
{%- endmacro %}


{% macro scd_stored_field_sql(plan, field) %}
  {% set scd, history = dbt if dbt.scd_quote else fabricscd, plan.history %}
  {% if field == 'id' %}
    {{ return(plan.meta.scd_id.prior) }}
  {% elif field == 'deleted' %}
    {{ return(scd.scd_history_deleted_sql(history)) }}
  {% elif field == 'from' %}
    {{ return(scd.scd_history_time_sql(history, 'valid_from')) }}
  {% elif field == 'updated' %}
    {{ return(scd.scd_to_precision_sql(plan, scd.scd_history_time_sql(history, 'updated_at'))) }}
  {% endif %}
  {% set end = scd.scd_history_time_sql(history, 'valid_to') %}
  {% if field == 'end' or history.settled and not plan.probe.sentinel %}
    {{ return(end) }}
  {% endif %}
  {{ return('case when ' ~ scd.scd_history_open_sql(history) ~ ' then null else ' ~ end ~ ' end') }}
{% endmacro %}


{% macro scd_compares_times(plan) %}
  {{ return(plan.time is not none and (plan.strategy == 'timestamp' or plan.settings.deleted_when is not none)) }}
{% endmacro %}


{% macro scd_has_own_time(plan) %}
  {{ return((dbt if dbt.scd_quote else fabricscd).scd_compares_times(plan) and plan.time.inputs != []) }}
{% endmacro %}


{#
  A column is read from the table, and an expression from the columns in the plan's types.
  A NULL input may only mean that its column came later, unless the result is the time that was recorded.
#}
{% macro scd_own_time_sql(plan, is_open) %}
  {% set scd, column = dbt if dbt.scd_quote else fabricscd, plan.time.column %}
  {% set raw, type = (column.prior, column.type) if column else (plan.time.expression, plan.time.type) %}
  {% set time = scd.scd_updated_at_sql(plan, scd.scd_blank_to_null_sql(raw, type), type) %}
  {% if not column %}
    {% set is_whole = plan.time.inputs | map(attribute='alias') | join(' is not null and ') ~ ' is not null' %}
    {% set time = 'case when ' ~ is_whole ~ ' or ' ~ time ~ ' = scd__updated\n            then ' ~ time ~ ' end' %}
  {% endif %}
  {% set end = scd.scd_stored_field_sql(plan, 'to') if column else 'scd__to' %}
  {{ return(time if is_open or time == raw else 'case when ' ~ end ~ ' is null then ' ~ time ~ ' end') }}
{% endmacro %}


{# A stored version's `updated_at`: its own if that is known, and else the one that was recorded. #}
{% macro scd_stored_time_sql(plan, prefix='') %}
  {% set recorded, own = prefix ~ 'scd__updated', prefix ~ 'scd__own_time' %}
  {% set has_own = (dbt if dbt.scd_quote else fabricscd).scd_has_own_time(plan) %}
  {{ return('coalesce(' ~ own ~ ', ' ~ recorded ~ ')' if has_own else recorded) }}
{% endmacro %}


{# True for a version that is open and no delete marker. #}
{% macro scd_is_live_sql(plan) %}
  {{ return('scd__to is null' ~ (' and scd__deleted = 0' if plan.has_markers else '')) }}
{% endmacro %}


{# `scd_all_match_sql` for the key of two tables, of which the first may hold keys that only the history has. #}
{% macro scd_same_key_sql(plan, left, right) %}
  {% set nullable = plan.key if plan.deletes_missing else plan.key | selectattr('nullable') | list %}
  {{ return((dbt if dbt.scd_quote else fabricscd).scd_all_match_sql(plan.key, left, right, nullable)) }}
{% endmacro %}
