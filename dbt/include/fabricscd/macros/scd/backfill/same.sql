{# Whether a delivery says the same as a known one. #}

{# For a known delivery: the columns that it did not track, if it was loaded under another config. Else NULL. #}
{% macro scd_ignored_sql(backfill) -%}
case when left(scd__rules, 6) <> '{{ backfill.rules }}' or scd__untracked <> '{{ backfill.untracked }}'
            then scd__untracked end
{%- endmacro %}


{# The columns of which the journal remembers a change. #}
{% macro scd_remembered_columns(backfill) %}
  {{ return((backfill.compared + backfill.overwritten + backfill.partial) | unique(true, 'alias') | list) }}
{% endmacro %}


{#
  Text that is the same for two deliveries if they agree in `columns`, but for those in `scd__ignored`, and in
  `updated_at` if they are `timed`. Under another `deleted_when`, what is a delete now may have been none then.
#}
{% macro scd_said_sql(backfill, columns, timed=false) -%}
  {%- set scd = dbt if dbt.scd_quote else fabricscd -%}
  {%- set parts, times = [], [] -%}
  {%- for column in columns -%}
    {%- do parts.append({'sql': scd.scd_unless_ignored_sql([column], column.alias), 'type': column.type}) -%}
  {%- endfor -%}
  {%- if timed or not backfill.starts_at_once -%}
    {%- set time = scd.scd_unless_ignored_sql(backfill.time.inputs, 'scd__updated') -%}
    {%- do times.append({'sql': time, 'type': scd.scd_type('datetime2', none, 6)}) -%}
  {%- endif -%}
  {%- set order = [] if backfill.extract else scd.scd_hash_parts(backfill.order_by + backfill.sequence_by) -%}
  {%- set mark = scd.scd_delete_mark(backfill) -%}
  {%- set alike = ['scd__ignored is null', mark and "charindex('" ~ mark ~ "', scd__ignored) > 0"] -%}
  {%- for column in backfill.gained if scd.scd_names_column(backfill.settings.deleted_when, column) -%}
    {%- do alike.append(scd.scd_lacks_sql('scd__ignored', [column])) -%}
  {%- endfor -%}
case when scd__state = 'missing' then 'missing'
  {%- if backfill.settings.deleted_when or backfill.settings.truncated_when %}
            when scd__state not in ('live', 'whole') and ({{ alike | select | join(' or ') }})
                then concat('flagged', {{ scd.scd_hash_sql(times + order) if times + order else "''" }})
  {%- endif %}
            else {{ scd.scd_hash_sql(parts + times) if parts + times else "''" }} end
{%- endmacro %}


{% macro scd_unless_ignored_sql(columns, value) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set tests = [] %}
  {% for column in columns %}
    {% do tests.append(scd.scd_has_mark_sql('scd__ignored', column)) %}
  {% endfor %}
  {{ return('case when ' ~ tests | join(' or ') ~ ' then null else ' ~ value ~ ' end' if tests else value) }}
{% endmacro %}


{#
  A derived table of `rows`, in which those of one partition `same` are rivals. `scd__olds` counts the ones that are
  known, and `scd__offers` the ones that are offered. Where there are both, each has what it `said` in `scd__says`.
  `more` is more of a select list.
#}
{% macro scd_rivals_sql(backfill, rows, same, is_known, is_offered, said, more='') -%}
  {%- set scd = dbt if dbt.scd_quote else fabricscd -%}
(
        select *, case when scd__olds > 0 and scd__offers > 0 and ({{ is_known }} or {{ is_offered }})
            then {{ said }} end as scd__says
        from (
            select *, max(case when {{ is_known }} then {{ scd.scd_ignored_sql(backfill) }} end) over ({{ same }})
                as scd__ignored,
                count(case when {{ is_known }} then 1 end) over ({{ same }}) as scd__olds,
                count(case when {{ is_offered }} then 1 end) over ({{ same }}) as scd__offers{{ more }}
            from {{ rows }}
        ) as counted
    ) as rivals
{%- endmacro %}


{# 1 if the rivals of the partition `same` disagree. #}
{% macro scd_rivals_differ_sql(same) -%}
case when min(scd__says) over ({{ same }}) <> max(scd__says) over ({{ same }}) then 1 else 0 end
{%- endmacro %}
