{# The staging table. #}

{# Statements that fill it from `changes_ctes`. #}
{% macro scd_stage_sql(plan, changes_ctes) %}
  {% set scd, history = dbt if dbt.scd_quote else fabricscd, plan.history %}
  {% set columns = scd.scd_packed_sql(plan) if plan.is_packed else '*' %}
  {% set create = scd.scd_create_table_sql(
    plan.probe, plan.stage, '\n' ~ changes_ctes, columns, 'scd__changes', [], history.query_tag
  ) %}
  {{ return('-- Stage the changes.\n' ~ scd.scd_steady_read_sql(plan.probe, history.table, create)) }}
{% endmacro %}


{# Drops the work tables but for the #temp ones, which go with their session. Empty if there are none. #}
{% macro scd_drop_ordinary_stage_sql(plan) %}
  {% set statements = [] %}
  {% for table in plan.work_tables if table[0] != '#' %}
    {% do statements.append('drop table if exists ' ~ table ~ ';') %}
  {% endfor %}
  {{ return(statements | join('\n')) }}
{% endmacro %}


{# Drops the tables with these `identifiers` in the snapshot's schema. #}
{% macro scd_drop_tables_sql(spec, identifiers) -%}
  {%- for identifier in identifiers -%}
    {%- set table = (dbt if dbt.scd_quote else fabricscd).scd_table_names(spec.database, spec.schema, identifier) -%}
drop table if exists {{ table.local }};{{ '\n' if not loop.last }}
  {%- endfor -%}
{%- endmacro %}


{% macro scd_drop_work_tables_sql(plan) %}
  {{ return('drop table if exists ' ~ plan.work_tables | join(';\ndrop table if exists ') ~ ';') }}
{% endmacro %}


{# A history of nearly 1,024 columns leaves no room for those that staging adds, so they ride in the id. #}
{% macro scd_packed_sql(plan) -%}
  {%- set id = plan.meta.scd_id.alias -%}
cast(dbt_change_type as char(6)) + cast(scd__event as char(11)) + coalesce({{ id }}, '') as scd__packed,
    {{ plan.all_columns | map(attribute='alias') | reject('eq', id) | join(', ') }}
{%- endmacro %}


{# The staging table, to go after FROM. #}
{% macro scd_staged_sql(plan) %}
  {{ return(plan.stage if not plan.is_packed else
    '(select *, rtrim(left(scd__packed, 6)) as dbt_change_type, rtrim(substring(scd__packed, 7, 11)) as scd__event, '
    ~ 'substring(scd__packed, 18, 200) as ' ~ plan.meta.scd_id.alias ~ ' from ' ~ plan.stage ~ ')'
  ) }}
{% endmacro %}


{% macro scd_is_fault_sql() -%}
scd__event in ('cut', 'duplicate', 'incomplete', 'unplaced', 'unreadable')
{%- endmacro %}
