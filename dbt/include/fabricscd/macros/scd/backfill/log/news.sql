{# Which of a change log's rows are new. Either way, these CTEs end in `scd__news`. #}

{# On a first load, all are. #}
{% macro scd_first_log_rows_sql(log) -%}
  {%- set scd = dbt if dbt.scd_quote else fabricscd -%}
scd__news as (
    select {{ scd.scd_delivery_sql(log, scd.scd_plain_row("'new'")) }}
    from {{ scd.scd_new_rows_sql(log) }} as delivered
    where scd__state <> 'truncate'
)
{%- endmacro %}


{# What is `given` for a row that has met no known one. #}
{% macro scd_plain_row(fate='null', counts=1) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set no_time = scd.scd_time_sql(none) %}
  {{ return({
    'fate': 'cast(' ~ fate ~ ' as varchar(8))', 'counts': counts, 'next_time': no_time, 'known_until': no_time,
    'first_news': no_time,
  }) }}
{% endmacro %}


{% macro scd_new_rows_sql(log) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set nanos = 'scd__nanos' if scd.scd_has_nanoseconds(log) else 'cast(null as int)' %}
  {{ return(scd.scd_delivered_sql(dict(log, fields=log.read_fields), {'origin': "'new'", 'nanos': nanos})) }}
{% endmacro %}


{# Else they are the rows that repeat no known one, beside the known rows and deliveries of their keys. #}
{% macro scd_log_news_sql(log) -%}
  {%- set scd = dbt if dbt.scd_quote else fabricscd -%}
  {%- set news = "scd__fate is not null or " ~ scd.scd_is_filled_sql(log) ~ ' = 1' -%}
  {%- set first = 'min(case when ' ~ news ~ ' then scd__at end) over (' ~ log.by_key ~ ')' -%}
  {%- set earliest = 'case when scd__first is null or scd__truncated < scd__first then scd__truncated '
    ~ 'else scd__first end' if log.settings.truncated_when else 'scd__first' -%}
{{ scd.scd_log_bounds_sql(log) }},
{{ scd.scd_unrepeated_rows_sql(log) }},
{{ scd.scd_row_fates_sql(log) }},
-- Keep the keys that have news{{ ', which may reach a day back' if log.sequence_by }}.
scd__news as (
    select {{ scd.scd_delivery_sql(log, {
      'counts': "case when scd__origin in ('derived', 'former') or scd__state = 'undone'"
        ~ "\n            or scd__fate in ('replaced', 'undone', 'pruned', 'unknown') then 0 else 1 end",
      'first_news': scd.scd_day_before_sql(earliest) if log.sequence_by else earliest,
    }) }}
    from (select *, {{ first }} as scd__first from scd__fated) as keyed
  {%- if log.settings.truncated_when %}
    cross join (select min(scd__updated) as scd__truncated from scd__truncates where scd__is_new = 1) as truncates
  {%- endif %}
    where {{ earliest }} is not null
)
{%- endmacro %}


{% macro scd_day_before_sql(time) -%}
case when {{ time }} > '0001-01-02' then dateadd(day, -1, {{ time }}) else {{ time }} end
{%- endmacro %}


{# The partition of the rows that may repeat one another: of one key and time, or sequence if they have any. #}
{% macro scd_same_time_sql(log) %}
  {% set sequence = log.sequence_by | map(attribute='alias') | list %}
  {% set time = 'case when ' ~ sequence | join(' is null and ') ~ ' is null then scd__updated end' %}
  {{ return(([log.by_key] + (sequence + [time] if sequence else ['scd__updated'])) | join(', ')) }}
{% endmacro %}


{# The partition of those that no order tells apart. #}
{% macro scd_same_row_sql(log) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {{ return(([scd.scd_same_time_sql(log)] + ([] if log.sequence_by else scd.scd_row_order(log)[1:])) | join(', ')) }}
{% endmacro %}


{# `scd__unrepeated`. Nanoseconds tell rows apart only where the journal has them for all of that time. #}
{% macro scd_unrepeated_rows_sql(log) -%}
  {%- set scd = dbt if dbt.scd_quote else fabricscd -%}
  {%- set same, is_known = scd.scd_same_time_sql(log), "scd__origin in ('direct', 'row', 'former')" -%}
  {%- set is_new = "scd__origin = 'new' and scd__too_old is null" -%}
  {%- set said = scd.scd_said_sql(log, scd.scd_remembered_columns(log), log.sequence_by != []) -%}
  {%- set digits = ',\n                case when count(case when ' ~ is_known
    ~ ' and scd__nanos is null then 1 end) over (' ~ same
    ~ ') = 0\n                    then scd__nanos end as scd__digits' if scd.scd_has_nanoseconds(log) else '' -%}
  {%- set alike = same ~ ', scd__says' ~ (', scd__digits' if digits else '') -%}
  {%- set given = dict(scd.scd_filled_in(log), nanos='scd__digits') if digits else scd.scd_filled_in(log) -%}
-- Leave out each row that says the same as a known one.
scd__unrepeated as (
    select {{ scd.scd_delivery_sql(dict(log, fields=log.read_fields), given) }},
        scd__known_until, scd__next_time, scd__too_old, scd__olds
    from (
        select *, count(case when {{ is_known }} then scd__says end) over ({{ alike }}) as scd__copies
            {{- scd.scd_offered_values_sql(log, alike, "scd__origin in ('direct', 'row')", is_new) }}
        from {{ scd.scd_rivals_sql(log, 'scd__both', same, is_known, is_new, said, digits) }}
    ) as compared
    where scd__origin <> 'new' or scd__copies = 0
)
{%- endmacro %}


{#
  `scd__fated`. A new row replaces the known one that no order tells it from, and undoes such a delete. A delete says
  nothing but its time.
#}
{% macro scd_row_fates_sql(log) -%}
  {%- set scd = dbt if dbt.scd_quote else fabricscd -%}
  {%- set same = 'over (' ~ scd.scd_same_row_sql(log) ~ ')' -%}
  {%- set is_new, is_live = "scd__origin = 'new' and scd__too_old is null", "scd__state in ('live', 'whole')" -%}
  {%- set is_known = "scd__origin in ('direct', 'row', 'former')" -%}
scd__fated as (
    select *,
        case
            when scd__origin = 'new' then coalesce(scd__too_old, case
                when scd__state = 'live' and scd__known_rows > 0 then 'replaces' when scd__olds > 0 then 'ties'
                    else 'new' end)
            when scd__origin = 'derived' then null
            when {{ is_live }} then case when scd__new_rows > 0 then 'replaced' end
            when scd__new_delete <> scd__known_delete then 'replaced'
            when scd__new_rows > 0 and scd__state <> 'undone' and scd__origin <> 'former' then 'undone'
        end as scd__fate
    from (
        select *, count(case when {{ is_new }} and {{ is_live }} then 1 end) {{ same }} as scd__new_rows,
            count(case when {{ is_known }} and {{ is_live }} then 1 end) {{ same }} as scd__known_rows,
            max(case when {{ is_new }} and not {{ is_live }} then scd__updated end) {{ same }} as scd__new_delete,
            max(case when {{ is_known }} and not {{ is_live }} then scd__updated end) {{ same }} as scd__known_delete
        from scd__unrepeated
    ) as counted
    where case when {{ is_new }} and not {{ is_live }} and scd__updated = scd__known_delete then 0 else 1 end = 1
)
{%- endmacro %}
