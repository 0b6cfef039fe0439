{# Whether a delivery says the same as a known one. #}

{# For a known delivery: the columns that it did not track, if it was loaded under another config. Else NULL. #}
{% macro scd_ignored_sql(backfill) -%}
case when left(scd__rules, 6) <> '{{ backfill.rules }}' or scd__untracked <> '{{ backfill.untracked }}'
            then scd__untracked end
{%- endmacro %}


{# Text that is the same for two deliveries if they agree in `columns`, but for those in `scd__ignored`. #}
{% macro scd_said_sql(backfill, columns) -%}
  {%- set scd = dbt if dbt.scd_quote else fabricscd -%}
  {%- set parts, times = [], [] -%}
  {%- for column in columns -%}
    {%- do parts.append({'sql': scd.scd_unless_ignored_sql([column], column.alias), 'type': column.type}) -%}
  {%- endfor -%}
  {%- if not backfill.starts_at_once -%}
    {%- set time = scd.scd_unless_ignored_sql(backfill.time.inputs, 'scd__updated') -%}
    {%- do times.append({'sql': time, 'type': scd.scd_type('datetime2', none, 6)}) -%}
  {%- endif -%}
  {%- set order = [] if backfill.extract else scd.scd_hash_parts(backfill.order_by) -%}
case when scd__state = 'missing' then 'missing'
  {%- if backfill.settings.deleted_when %}
            when scd__state = 'flagged' and scd__ignored is null
                then concat('flagged', {{ scd.scd_hash_sql(times + order) if times + order else "''" }})
  {%- endif %}
            else {{ scd.scd_hash_sql(parts + times) if parts + times else "''" }} end
{%- endmacro %}


{% macro scd_unless_ignored_sql(columns, value) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set tests = [] %}
  {% for column in columns %}
    {% do tests.append("charindex('" ~ scd.scd_column_mark(column.stored or column) ~ "', scd__ignored) > 0") %}
  {% endfor %}
  {{ return('case when ' ~ tests | join(' or ') ~ ' then null else ' ~ value ~ ' end' if tests else value) }}
{% endmacro %}


{#
  CTEs that end in `scd__compared`, from `scd__said`, in which a known delivery has `scd__stood` 1. Each is beside the
  others of its key and time: `scd__olds` and `scd__offers` count them, and `scd__differs` is 1 if they disagree.
  Only those that meet `takes_part` do. `more` are further columns.
#}
{% macro scd_compared_sql(backfill, more, takes_part='1 = 1') -%}
  {%- set scd = dbt if dbt.scd_quote else fabricscd -%}
  {%- set same_time = 'over (' ~ backfill.by_scope ~ ', scd__at)' -%}
  {%- set said = scd.scd_said_sql(
    backfill, (backfill.compared + backfill.overwritten) | unique(true, 'alias') | list
  ) -%}
-- Compare each new delivery with the known one of its key and time.
scd__rivals as (
    select *, max(case when scd__stood = 1 then {{ scd.scd_ignored_sql(backfill) }} end) {{ same_time }}
        as scd__ignored,
        count(case when scd__stood = 1 and {{ takes_part }} then 1 end) {{ same_time }} as scd__olds,
        count(case when scd__stood = 0 and {{ takes_part }} then 1 end) {{ same_time }} as scd__offers,
        {{ more | join(',\n        ') }}
    from scd__said
),
scd__compared as (
    select *, case when min(scd__says) {{ same_time }} <> max(scd__says) {{ same_time }} then 1
        else 0 end as scd__differs
    from (
        select *, case when scd__olds > 0 and scd__offers > 0 and {{ takes_part }} then {{ said }} end as scd__says
        from scd__rivals
    ) as summed
)
{%- endmacro %}
