{#
  What a candidate's `updated_at` says. A version has two stored times: its own, worked out from its columns as the
  config now says, and `dbt_updated_at`, as the config said then. Where they cannot tell, the other columns decide.
#}

{#
  CTEs that end in `scd__aged`: each candidate with its last version, and

    scd__last_time  the `updated_at` of the key's last event
    scd__unsure     1 if the times cannot tell whether the row changed
    scd__stale      1 if the row is older than that event, which was believed
#}
{% macro scd_time_verdicts_sql(plan) -%}
  {%- set scd, time = dbt if dbt.scd_quote else fabricscd, plan.time -%}
  {%- set is_live = scd.scd_live_versions_sql(plan) ~ ' > 0' -%}
-- Compare the row's time with the last version's: the one in its own columns, and the one that was recorded.
scd__timed as (
    select *,
  {%- if time.inputs %}
        case when {{ is_live }} and scd__own_time {{ 'is not null' if time.column else '< scd__recorded_at' }}
            then scd__own_time else scd__recorded_at end as scd__last_time,
  {%- else %}
        scd__recorded_at as scd__last_time,
  {%- endif %}
        {{ 'case when ' ~ is_live ~ scd.scd_is_unsure_sql(plan) ~ ' then 1 else 0 end' if time.inputs or time.is_new
          else 0 }} as scd__unsure
    from scd__candidates
    where scd__rank < 2
),
-- A row that is older than its key's last event is stale.
scd__aged as (
    select *, {{ scd.scd_is_stale_sql(plan) }} as scd__stale
    from scd__timed
)
{%- endmacro %}


{# More of a condition. Where the history lacks a column of `updated_at`, the times never tell. #}
{% macro scd_is_unsure_sql(plan) -%}
  {%- set time, epoch = plan.time, (dbt if dbt.scd_quote else fabricscd).scd_time_sql('1900-01-01') -%}
  {%- if time.is_new -%}
  {%- elif time.column %} and (
            scd__own_time is null and scd__recorded_at not in (scd__updated, {{ epoch }})
            or scd__own_time <> scd__updated and scd__recorded_at = scd__updated
    {%- if time.rounding %}
            or abs(datediff_big(microsecond, scd__own_time, scd__updated)) between 1 and {{ time.rounding - 1 }}
    {%- endif %}
        )
  {%- else %} and coalesce(scd__own_time, {{ epoch }}) <> scd__recorded_at
            and (scd__own_time is not null or scd__updated <> scd__recorded_at)
  {%- endif -%}
{%- endmacro %}


{# More of a condition: that the stored times of an unchanged version should learn the source's. #}
{% macro scd_is_outdated_sql(plan) -%}
  {%- if not plan.time.is_new %}
                and (scd__updated <> scd__recorded_at
    {{- ' or scd__updated <> scd__own_time' if (dbt if dbt.scd_quote else fabricscd).scd_refreshes_time_column(plan) }})
  {%- endif -%}
{%- endmacro %}


{# A backdated start says nothing of whether the version's time was believed. #}
{% macro scd_is_stale_sql(plan) -%}
  {%- set scd = dbt if dbt.scd_quote else fabricscd -%}
  {%- set backdated = ['1900-01-01 00:00:00.000000', plan.settings.first_valid_from or ''] | max -%}
  {%- set may_lack_own_time = plan.time.inputs and not (plan.time.column or plan.time.is_new) -%}
case
            when scd__unsure = 1{{ ' and scd__own_time is null' if may_lack_own_time }} then 0
  {%- if plan.settings.deleted_when %}
            when scd__flagged = 1 and {{ scd.scd_is_undated_sql('scd__updated') }} then 0
  {%- endif %}
  {%- if plan.settings.updated_at_timezone %}
            when {{ scd.scd_in_repeated_hour_sql(plan, 'scd__updated') }}
                and {{ scd.scd_in_repeated_hour_sql(plan, 'scd__last_time') }}
                and datediff_big(minute, scd__updated, scd__last_time) <= 120 then 0
  {%- endif %}
            when scd__updated < scd__last_time and scd__last_time <= {{ plan.believed }} and (
                {{ scd.scd_within_a_day_sql('scd__recorded_at', 'coalesce(scd__to, scd__from)') }}
                or scd__to is null and scd__from <= {{ scd.scd_time_sql(backdated) }}
            ) then 1
            else 0
        end
{%- endmacro %}


{#
  The columns that decide where the times cannot. They are read only once a run knows that it needs them, and
  are none until then. A time that is being widened may have been rounded too.
#}
{% macro scd_deciding_columns(plan) %}
  {% if plan.strategy != 'timestamp' or not (plan.is_thorough or plan.time.is_new or plan.time.rounding) %}
    {{ return(none) }}
  {% endif %}
  {% set deciding = [] %}
  {% for column in plan.columns if column.stored and column != plan.time.column and column not in plan.overwritten
      and (column.type.family not in ('moment', 'time') or column.stored.type.id == column.type.id) %}
    {% do deciding.append(column) %}
  {% endfor %}
  {{ return(deciding) }}
{% endmacro %}


{#
  True if the `deciding` columns show no change. A stored NULL may only mean that its column came later, so it does
  not count in an input of `updated_at`, nor where the row's time has not moved.
#}
{% macro scd_values_agree_sql(plan, deciding) %}
  {% set scd, tests = dbt if dbt.scd_quote else fabricscd, [] %}
  {% set has_not_moved = 'source_data.scd__updated in (snapshotted_data.scd__updated'
    ~ (', scd__own_time)' if plan.time.inputs else ')') %}
  {% for column in deciding %}
    {% set is_null = 'snapshotted_data.' ~ column.alias ~ ' is null' %}
    {% set excuse = is_null if column in plan.time.inputs
      else not plan.time.is_new and is_null ~ ' and ' ~ has_not_moved %}
    {% set is_same = scd.scd_all_same_sql([column], 'source_data', 'snapshotted_data') %}
    {% do tests.append('(' ~ is_same ~ ' or ' ~ excuse ~ ')' if excuse else is_same) %}
  {% endfor %}
  {{ return(tests | join('\n                and ') or '1 = 1') }}
{% endmacro %}


{# Whether a stored `updated_at` that was rounded takes the source's value. It never takes a coarser one. #}
{% macro scd_refreshes_time_column(plan) %}
  {% set scd, column = dbt if dbt.scd_quote else fabricscd, plan.time.column %}
  {{ return(column is not none and (
    column.type.family != 'moment' or scd.scd_time_unit(column.source_type) == scd.scd_time_unit(column.type)
  )) }}
{% endmacro %}


{# True for a UTC time in or beside the hour that the time zone repeats, when local times have no order. #}
{% macro scd_in_repeated_hour_sql(plan, time) -%}
  {%- set zone = (dbt if dbt.scd_quote else fabricscd).scd_literal(plan.settings.updated_at_timezone) -%}
case when {{ time }} between '1901-01-01' and {{ plan.believed }} then
                    datepart(tzoffset, dateadd(hour, -1, {{ time }}) at time zone 'UTC' at time zone {{ zone }})
                    - datepart(tzoffset, dateadd(hour, 1, {{ time }}) at time zone 'UTC' at time zone {{ zone }})
                else 0 end > 0
{%- endmacro %}
