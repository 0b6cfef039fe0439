{#
  A delivery from before the query gained a column has a mark for that, after a `?`, in `scd__untracked`. If it comes
  again it is the same delivery, which only fills the column in. So it undoes no amendment.
#}

{% macro scd_gained_columns(plan, journal) %}
  {% set gained, recorded = [], journal.get('columns', []) | map(attribute='name') | list %}
  {% for column in plan.columns if plan.probe.exists %}
    {% set name = column.stored and column.stored.name %}
    {% do gained.append(dict(column, is_new=name not in recorded)) if name not in recorded or name in journal.added %}
  {% endfor %}
  {{ return(gained) }}
{% endmacro %}


{# A known delivery's `scd__untracked`, with the marks that the journal gets when this run adds columns to it. #}
{% macro scd_known_untracked_sql(backfill) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set marks = scd.scd_lacked_marks(backfill.gained | selectattr('is_new')) %}
  {{ return("scd__untracked + '" ~ marks ~ "'" if marks else 'scd__untracked') }}
{% endmacro %}


{# Whether `marks` say that a delivery lacked any of the gained `columns`. #}
{% macro scd_lacks_sql(marks, columns) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set tests = [] %}
  {% for column in columns %}
    {% do tests.append(scd.scd_has_mark_sql(marks, column, '?')) %}
  {% endfor %}
  {{ return('(' ~ tests | join(' or ') ~ ')') }}
{% endmacro %}


{#
  More of a select list: what the delivery that `is_offered` in the partition `same` has for a known one that lacks it.
  `seconds` hold the values that are offered, where the columns themselves do not.
#}
{% macro scd_offered_values_sql(backfill, same, is_known, is_offered, seconds={}) -%}
  {%- set scd = dbt if dbt.scd_quote else fabricscd -%}
  {%- if backfill.gained -%}
    {%- set offered = scd.scd_second_columns(backfill.gained, 'offered') -%}
,
        case when {{ is_known }} and scd__state in ('live', 'whole')
            and {{ scd.scd_lacks_sql('scd__untracked', backfill.gained) }}
            and count(case when {{ is_offered }} and scd__state = 'live' then 1 end) over ({{ same }}) > 0
            then scd__untracked end as scd__lacked
    {%- for column in backfill.gained %},
        first_value({{ seconds.get(column.alias, column).alias }}) over (
            {{ same }} order by case when {{ is_offered }} then 0 else 1 end rows unbounded preceding
        ) as {{ offered[column.alias].alias }}
    {%- endfor -%}
  {%- endif -%}
{%- endmacro %}


{# What is `given` for a delivery that takes those values. #}
{% macro scd_filled_in(backfill) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set given, marks = {}, ['scd__lacked'] %}
  {% for alias, offered in scd.scd_second_columns(backfill.gained, 'offered').items() %}
    {% set mark = scd.scd_column_mark(offered.stored or offered) %}
    {% do given.update({
      alias: 'case when ' ~ scd.scd_lacks_sql('scd__lacked', [offered]) ~ ' then ' ~ offered.alias ~ ' else ' ~ alias
        ~ ' end'
    }) %}
    {% do marks.append(
      'replace(' ~ marks[-1] ~ ", '?" ~ mark ~ "', '" ~ (mark if mark in backfill.untracked else '') ~ "')"
    ) %}
  {% endfor %}
  {{ return(given and dict(
    given, untracked='coalesce(' ~ marks[-1] ~ ', scd__untracked)', filled='coalesce(scd__lacked, scd__filled)'
  )) }}
{% endmacro %}


{# `columns` as parts of a hash, with the values that they had before this run filled them in. #}
{% macro scd_unfilled_parts(backfill, columns) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set parts, gained = [], backfill.gained | map(attribute='alias') | list %}
  {% for column in columns %}
    {% set unfilled = 'case when ' ~ scd.scd_lacks_sql('scd__filled', [column]) ~ ' then null else ' ~ column.alias
      ~ ' end' %}
    {% do parts.append({'sql': unfilled if column.alias in gained else column.alias, 'type': column.type}) %}
  {% endfor %}
  {{ return(parts) }}
{% endmacro %}


{# 1 for a row of the timeline that this run fills in. #}
{% macro scd_is_filled_sql(backfill) %}
  {{ return('case when scd__filled is null then 0 else 1 end' if backfill.gained else '0') }}
{% endmacro %}


{#
  More of a select list. A version takes the values that it still lacks from its `scd__filler`, the last of its
  deliveries that was filled in. The delivery that started it *adopts* them, or the version would look amended.
#}
{% macro scd_adopted_values_sql(backfill) -%}
  {%- set scd = dbt if dbt.scd_quote else fabricscd -%}
  {%- set version = backfill.by_key ~ ', scd__version' -%}
  {%- set row = 'case when scd__filled is not null and scd__counts = 1 and scd__stale = 0 then scd__row end' -%}
,
        max({{ row }}) over ({{ version }}) as scd__filler
  {%- for alias, adopted in scd.scd_second_columns(backfill.gained, 'adopted').items() %},
        case when scd__event is not null and scd__amended = 0 and {{ scd.scd_lacks_sql('scd__untracked', [adopted]) }}
            then first_value(case when {{ row }} > 0 then {{ alias }} end)
                over ({{ version }} order by coalesce({{ row }}, 0) desc rows unbounded preceding)
        end as {{ adopted.alias }}
  {%- endfor -%}
{%- endmacro %}


{# What is `given` for a delivery that may have adopted values. It lacks them no more, but did not track them. #}
{% macro scd_adopting(backfill) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set given, marks = {}, ['scd__untracked'] %}
  {% for alias, adopted in scd.scd_second_columns(backfill.gained, 'adopted').items() %}
    {% set mark = scd.scd_column_mark(adopted.stored or adopted) %}
    {% do given.update({alias: 'coalesce(' ~ alias ~ ', ' ~ adopted.alias ~ ')'}) %}
    {% do marks.append('replace(' ~ marks[-1] ~ ', case when ' ~ adopted.alias ~ " is null then '-' else '?" ~ mark
      ~ "' end, '" ~ mark ~ "')") %}
  {% endfor %}
  {{ return(dict(given, untracked=marks[-1])) }}
{% endmacro %}
