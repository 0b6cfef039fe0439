{# CTEs that read the snapshot's query. Each follows the query's own CTEs. #}

{# A CTE list that ends in `scd__source`: the rows that `scd_rows_sql` gives, less those that `latest` drops. #}
{% macro scd_source_sql(plan, query, filter=none, checks_all=true) %}
  {% set scd, is_latest = dbt if dbt.scd_quote else fabricscd, plan.settings.on_duplicate_key == 'latest' %}
  {% set rows = scd.scd_rows_sql(plan, query, 'scd__rows' if is_latest else 'scd__source', filter, checks_all) %}
  {% set newest = [scd.scd_latest_sql(plan, 'scd__rows', 'scd__source')] if is_latest else [] %}
  {{ return((query.ctes + [rows] + newest) | join(',\n')) }}
{% endmacro %}


{#
  The CTE `name`: the rows that meet `filter`, in the history's types, with the key's expressions and

    scd__updated  `updated_at` as an instant, or the clock; never NULL
    scd__flagged  under `deleted_when`, 1 if the row meets it
    scd__truncates  the same under `truncated_when`
    scd__nanos    if `updated_at` has digits past the sixth, those, which put rows in order
    scd__note     what is wrong with the row, if anything can be

  Unless it `checks_all` columns for values that a cast would cut, it checks only those that it converts.
  Each use takes its own copy of the query's final SELECT, since some engines would store a CTE that is used twice.
#}
{% macro scd_rows_sql(plan, query, name, filter=none, checks_all=true) -%}
  {%- set scd = dbt if dbt.scd_quote else fabricscd -%}
  {%- set values, notes = [], scd.scd_row_notes(plan, checks_all) -%}
  {%- for column in plan.columns -%}
    {%- do values.append(scd.scd_named_sql(column.read, column.alias)) -%}
  {%- endfor -%}
  {%- set updated = plan.time and scd.scd_row_time_sql(plan) -%}
  {%- set rows -%}
select {{ values | join(', ') }},
    {%- for name, condition in scd.scd_row_flags(plan).items() %}
        case when {{ condition }} then 1 else 0 end as {{ name }},
    {%- endfor %}
    {%- if scd.scd_has_nanoseconds(plan) %}
        {{ scd.scd_nanoseconds_sql(plan.time.expression, plan.time.type) }} as scd__nanos,
    {%- endif %}
    {%- if notes or checks_all %}
        {{ scd.scd_first_note_of_sql(notes) }} as scd__note,
    {%- endif %}
        {{ 'coalesce(' ~ updated ~ ', ' ~ scd.scd_time_sql('1900-01-01') ~ ')' if updated else plan.clock }}
            as scd__updated
    from (
{{ query.body }}
    ) as source_data{{ '\n    where ' ~ filter if filter }}
  {%- endset -%}
{{ name }} as (
    {{ scd.scd_with_expressions_sql(rows, scd.scd_key_expressions(plan)) }}
)
{%- endmacro %}


{# The parts of the key that are expressions, as items of a select list. #}
{% macro scd_key_expressions(plan) %}
  {% set items = [] %}
  {% for part in plan.key if part.expression %}
    {% do items.append(part.expression ~ ' as ' ~ part.alias) %}
  {% endfor %}
  {{ return(items) }}
{% endmacro %}


{# The query `rows`, with `items` that are worked out from its columns. #}
{% macro scd_with_expressions_sql(rows, items) -%}
  {%- if items -%}
select *, {{ items | join(',\n        ') }}
    from (
    {{ rows }}
    ) as source_data
  {%- else -%}
{{ rows }}
  {%- endif -%}
{%- endmacro %}


{# The names of what `scd_rows_sql` adds to the query's columns, unless it checks them all. #}
{% macro scd_row_fields(plan) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set more = ['scd__nanos' if scd.scd_has_nanoseconds(plan), 'scd__note' if scd.scd_row_notes(plan, false)] %}
  {{ return(['scd__updated'] + scd.scd_row_flags(plan) | list + more | select | list) }}
{% endmacro %}


{# The conditions that mark a row as a delete or a truncate, by the names of their columns. #}
{% macro scd_row_flags(plan) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set flags = {} %}
  {% for name, setting in [('scd__flagged', 'deleted_when'), ('scd__truncates', 'truncated_when')]
      if plan.settings[setting] %}
    {% do flags.update({name: scd.scd_enclose(plan.settings[setting])}) %}
  {% endfor %}
  {{ return(flags) }}
{% endmacro %}


{# Whether a key's rows are put in order by a time that may be finer than a history's. #}
{% macro scd_has_nanoseconds(plan) %}
  {% set settings, type = plan.settings, plan.time and plan.time.type %}
  {{ return(
    type and (type.family == 'text' or type.scale == 7) and settings.updated_at_precision in (none, 6)
    and settings.on_duplicate_key != 'error' and not settings.sequence_by
  ) }}
{% endmacro %}


{% macro scd_row_time_sql(plan) %}
  {% set scd, time = dbt if dbt.scd_quote else fabricscd, plan.time %}
  {{ return(scd.scd_updated_at_sql(plan, scd.scd_blank_to_null_sql(time.expression, time.type), time.type)) }}
{% endmacro %}


{#
  CTEs that end in `name`: each key's newest row among `rows`, for `on_duplicate_key: latest`. Different rows that tie
  all stay, and so count as duplicates. A faulty row stays too, to be refused.
#}
{% macro scd_latest_sql(plan, rows, name) -%}
  {%- set scd = dbt if dbt.scd_quote else fabricscd -%}
  {%- set key = plan.key_aliases | join(', ') -%}
-- Keep each key's newest row. Identical rows count once.
scd__by_age as (
    select *,
        rank() over (
            partition by {{ key }}
            order by case when scd__note <> 'undated' then 0 when scd__updated <= {{ plan.believed }} then 1 else 2 end,
                {{ scd.scd_row_order(plan) | join(' desc, ') }} desc
        ) as scd__age,
        case when count(*) over (partition by {{ key }}, scd__updated) > 1
            then {{ scd.scd_hash_columns_sql(plan.columns) }} end as scd__row_hash
    from {{ rows }}
),
{{ name }} as (
    select {{ (plan.aliases + scd.scd_row_fields(plan)) | join(', ') }}
    from (
        select *, row_number() over (partition by {{ key }}, scd__row_hash order by scd__updated) as scd__copy
        from scd__by_age
        where scd__age = 1
    ) as newest
    where scd__copy = 1
)
{%- endmacro %}


{# The columns that put a key's rows in order. #}
{% macro scd_row_order(plan) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set time = ['scd__updated'] + (['scd__nanos'] if scd.scd_has_nanoseconds(plan) else []) %}
  {{ return(plan.sequence_by | map(attribute='alias') | list + time + plan.order_by | map(attribute='alias') | list) }}
{% endmacro %}
