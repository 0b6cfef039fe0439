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
    scd__note     what is wrong with the row, if anything can be

  Unless it `checks_all` columns for values that a cast would cut, it checks only those that it converts.
  Each use takes its own copy of the query's final SELECT, since some engines would store a CTE that is used twice.
#}
{% macro scd_rows_sql(plan, query, name, filter=none, checks_all=true) -%}
  {%- set scd = dbt if dbt.scd_quote else fabricscd -%}
  {%- set values, notes, flag = [], scd.scd_row_notes(plan, checks_all), plan.settings.deleted_when -%}
  {%- for column in plan.columns -%}
    {%- do values.append(scd.scd_named_sql(column.read, column.alias)) -%}
  {%- endfor -%}
  {%- set updated = plan.time and scd.scd_row_time_sql(plan) -%}
  {%- set rows -%}
select {{ values | join(', ') }},
    {%- if flag %}
        case when {{ scd.scd_enclose(flag) }} then 1 else 0 end as scd__flagged,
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
  {% set has_notes = (dbt if dbt.scd_quote else fabricscd).scd_row_notes(plan, false) %}
  {{ return(['scd__updated', 'scd__flagged' if plan.settings.deleted_when, 'scd__note' if has_notes] | select | list) }}
{% endmacro %}


{% macro scd_row_time_sql(plan) %}
  {% set scd, time = dbt if dbt.scd_quote else fabricscd, plan.time %}
  {{ return(scd.scd_updated_at_sql(plan, scd.scd_blank_to_null_sql(time.expression, time.type), time.type)) }}
{% endmacro %}


{#
  What can be wrong with a row, as pairs of a note and a condition: a value is `cut` by the type that was described a
  moment ago, the row is `incomplete` under `not_null`, or it is `undated`, or its time is `unreadable`.
#}
{% macro scd_row_notes(plan, checks_all) %}
  {% set scd, time, notes, columns = dbt if dbt.scd_quote else fabricscd, plan.time, [], [] %}
  {% for column in plan.columns if checks_all or column.read != column.quoted %}
    {% do columns.append(column) %}
  {% endfor %}
  {% do notes.append(('cut', scd.scd_any_misfit_sql(plan, columns, 'quoted'))) %}
  {% for column in plan.required %}
    {% do notes.append(('incomplete', column.quoted ~ ' is null')) %}
  {% endfor %}
  {% if time %}
    {% set given = scd.scd_blank_to_null_sql(time.expression, time.type) %}
    {% do notes.append(('undated', given ~ ' is null')) %}
    {% set is_unreadable = given ~ ' is not null and ' ~ scd.scd_row_time_sql(plan) ~ ' is null' %}
    {% do notes.append(('unreadable', is_unreadable)) if time.type.family == 'text' %}
  {% endif %}
  {{ return(notes | selectattr(1) | list) }}
{% endmacro %}


{# The first of `notes` whose condition holds, or else `otherwise`. #}
{% macro scd_first_note_of_sql(notes, otherwise=none) -%}
  {%- for note, condition in notes if condition -%}
{{ 'case' if loop.first }}
            when {{ condition }} then '{{ note }}'
    {%- if loop.last %}{{ '\n            else ' ~ otherwise if otherwise }}
        end
    {%- endif -%}
  {%- else -%}
{{ otherwise or 'cast(null as varchar(10))' }}
  {%- endfor -%}
{%- endmacro %}


{# `field` says by which of its names each of the `columns` goes. Empty if there is none to test. #}
{% macro scd_any_misfit_sql(plan, columns, field) %}
  {% set scd, misfits = dbt if dbt.scd_quote else fabricscd, [] %}
  {% for column in columns if scd.scd_is_exact_type(plan.probe, column.source_type) %}
    {% do misfits.append(scd.scd_misfit_sql(column[field], column.source_type)) %}
  {% endfor %}
  {{ return(misfits | join('\n                or ')) }}
{% endmacro %}


{#
  CTEs that end in `name`: each key's newest row among `rows`, for `on_duplicate_key: latest`. Different rows that tie
  all stay, and so count as duplicates. A faulty row stays too, to be refused.
#}
{% macro scd_latest_sql(plan, rows, name) -%}
  {%- set scd = dbt if dbt.scd_quote else fabricscd -%}
  {%- set key = plan.key_aliases | join(', ') -%}
  {%- set order = ['scd__updated'] + plan.order_by | map(attribute='alias') | list -%}
-- Keep each key's newest row. Identical rows count once.
scd__by_age as (
    select *,
        rank() over (
            partition by {{ key }}
            order by case when scd__note <> 'undated' then 0 when scd__updated <= {{ plan.believed }} then 1 else 2 end,
                {{ order | join(' desc, ') }} desc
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
