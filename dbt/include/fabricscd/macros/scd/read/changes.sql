{# One row for each insert, update and delete after `since`, up to and including `until`. #}
{% macro scd_changes(snapshot, since=none, until=none, previous=[], recorded_since=none) -%}
  {%- if execute -%}
    {%- set scd = dbt if dbt.scd_quote else fabricscd -%}
    {%- set history = scd.scd_readable(snapshot) -%}
    {%- set compared = scd.scd_named_columns(history, previous) -%}
    {%- set added = ['scd_change', 'scd_changed_at'] + ([] if recorded_since is none else ['scd_recorded_at']) -%}
    {%- do scd.scd_check_added_names(history, 'scd_changes', added, compared) -%}
    {{- scd.scd_changes_of_sql(history, since, until, compared) if recorded_since is none
      else scd.scd_recorded_changes_sql(history, since, until, compared, recorded_since) -}}
  {%- endif -%}
{%- endmacro %}


{% macro scd_changes_of_sql(history, since, until, compared) -%}
  {%- set scd = dbt if dbt.scd_quote else fabricscd -%}
  {%- set in_order = scd.scd_history_over_sql(history.key, 'scd__from') -%}
  {%- set starts = scd.scd_history_within_sql('scd__began', since, until) -%}
  {%- set ends = scd.scd_history_within_sql('scd__to', since, until) -%}
(select
    case when scd__edge = 'end' then 'delete' when scd__before = scd__from then 'update' else 'insert' end
        as scd_change,
    case when scd__edge = 'end' then scd__to else scd__began end as scd_changed_at,
    {{ scd.scd_shown_columns(history, ['scd_id']) | map(attribute='quoted') | join(', ') }}
  {%- for column in compared %},
    case when scd__edge = 'end' then {{ column.quoted }} when scd__before = scd__from then scd__was{{ loop.index }} end
        as {{ scd.scd_quote('previous_' ~ column.name) }}
  {%- endfor %}
from (
    select *,
  {%- for column in compared %}
        lag({{ column.quoted }}) {{ in_order }} as scd__was{{ loop.index }},
  {%- endfor %}
        lag(scd__to) {{ in_order }} as scd__before,
        lead(scd__from) {{ in_order }} as scd__after
    from (
        select *, {{ scd.scd_began_sql(history, since) }} as scd__began
        from {{ scd.scd_history_live_sql(history, history.key) }} as live
    ) as dated
    where {{ starts }} or {{ ends }}
) as touched
cross join (select 'start' as scd__edge union all select 'end') as edges
where scd__edge = 'start' and {{ starts }}
    or scd__edge = 'end' and {{ ends }} and (scd__after is null or scd__after > scd__to))
{%- endmacro %}


{% macro scd_history_within_sql(time, since, until) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set tests = [time ~ ' < ' ~ scd.scd_history_forever_sql()] %}
  {% for operator, bound in [(' > ', since), (' <= ', until)] if bound is not none %}
    {% do tests.append(time ~ operator ~ scd.scd_history_moment_sql(bound)) %}
  {% endfor %}
  {{ return(tests | join(' and ')) }}
{% endmacro %}


{#
  When a version would have started without `first_valid_from`. That is its `dbt_updated_at`, unless the run did not
  believe it or a flagged delete replaced it. Where it is lost, the query fails if `since` makes it matter.
#}
{% macro scd_began_sql(history, since) -%}
  {%- set scd = dbt if dbt.scd_quote else fabricscd -%}
  {%- if not history.settings.first_valid_from -%}
    {{ return('scd__from') }}
  {%- endif -%}
case
            when scd__from <> {{ scd.scd_time_sql(history.settings.first_valid_from) }} then scd__from
  {%- for time in scd.scd_first_seen_times(history) %}
            when {{ time }} < scd__to and {{ time }} <= {{ scd.scd_history_horizon_sql(history) }}
                then {{ scd.scd_history_later_sql(time, 'scd__from') }}
  {%- endfor %}
  {%- if since is not none %}
    {%- set message = 'scd_changes cannot tell whether a key of ' ~ history.name ~ ' is new: first_valid_from hides '
      ~ 'its start, and its updated_at does not say. Leave out `since`, or keep a journal and use `recorded_since`. '
      ~ 'The key begins with ' %}
    {%- set part = history.key[0] %}
            when {{ scd.scd_fail_if_sql('scd__to > ' ~ scd.scd_history_moment_sql(since), message, part.alias) }} = 0
                then null
  {%- endif %}
            else scd__from
        end
{%- endmacro %}


{# SQL for the times that may tell when a key was first seen, the better first. #}
{% macro scd_first_seen_times(history) %}
  {% set scd, settings, times = dbt if dbt.scd_quote else fabricscd, history.settings, [] %}
  {% set column = settings.deleted_when and scd.scd_find_column(history.updated_at or '', history.data) %}
  {% if column and column not in scd.scd_named_columns(history, settings.overwrite) %}
    {% do times.append(scd.scd_updated_at_sql(history, column.quoted, column.type)) %}
  {% endif %}
  {% if history.meta.updated_at != history.meta.valid_from %}
    {% do times.append(scd.scd_history_time_sql(history, 'updated_at')) %}
  {% endif %}
  {{ return(times) }}
{% endmacro %}
