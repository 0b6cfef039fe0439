{# Under `lookback`, the rows that changed lately stand in for the pass over the whole source. #}

{# Whether `updated_at` is a column of a date or time type, which is then compared as it is, in its own zone. #}
{% macro scd_is_bare_time(plan) %}
  {{ return(plan.time.column is not none and plan.time.type.family == 'moment') }}
{% endmacro %}


{# The newest stored `updated_at` that was believed when it was recorded. #}
{% macro scd_newest_time_sql(plan) -%}
  {%- set scd = dbt if dbt.scd_quote else fabricscd -%}
{{ scd.scd_use_sql(plan.history.database) }}
select cast(max({{ scd.scd_lookback_time_sql(plan) }}) as varchar(40)) as newest
from {{ scd.scd_timed_versions_sql(plan) }} as versions
where {{ scd.scd_was_believed_sql(plan) }}{{ scd.scd_end_sql(plan.history) }}
{%- endmacro %}


{# The versions with what `scd_lookback_time_sql` and `scd_was_believed_sql` read, and the stored `fields`. #}
{% macro scd_timed_versions_sql(plan, fields=[]) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set columns, own = ([plan.time.column], []) if scd.scd_is_bare_time(plan) else ([], ['to', 'own_time']) %}
  {% set fields = (['from', 'updated', 'deleted'] + own + fields) | unique | list %}
  {{ return(scd.scd_stored_sql(dict(plan, key=[]), columns, false, fields)) }}
{% endmacro %}


{# A stored version's time, as the source's is compared with the bound. #}
{% macro scd_lookback_time_sql(plan) %}
  {% set scd, column = dbt if dbt.scd_quote else fabricscd, plan.time.column %}
  {{ return(scd.scd_instant_sql(column.alias, column.type) if scd.scd_is_bare_time(plan)
    else 'scd__own_time' if plan.time.inputs else 'scd__updated') }}
{% endmacro %}


{% macro scd_was_believed_sql(plan) -%}
  {%- set scd = dbt if dbt.scd_quote else fabricscd -%}
  {%- set time = scd.scd_lookback_time_sql(plan) -%}
{{ time }} <= {{ plan.believed }}{{ ' and scd__deleted = 0' if plan.has_markers }}
            and {{ scd.scd_within_a_day_sql(time, 'scd__from') }}
            and {{ scd.scd_within_a_day_sql('scd__updated', 'scd__from') }}
{%- endmacro %}


{# The time from which the source is read, or none for all of it. #}
{% macro scd_lookback_bound(plan, newest) %}
  {{ return(newest and (dbt if dbt.scd_quote else fabricscd).scd_time_plus(newest, -plan.settings.lookback)) }}
{% endmacro %}


{# An aggregate: 1 if some version is still as new as `newest`. After an undo or a restore, none may be. #}
{% macro scd_has_newest_sql(plan, newest) -%}
  {%- set scd = dbt if dbt.scd_quote else fabricscd -%}
max(case when {{ scd.scd_lookback_time_sql(plan) }} >= {{ scd.scd_time_sql(newest) }}
            and {{ scd.scd_was_believed_sql(plan) }} then 1 end)
{%- endmacro %}


{# Two conditions on the query's rows: that one is read when the bound is `since`, and that it is not. #}
{% macro scd_lookback_filters(plan, since) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set time, type = plan.time.expression, plan.time.type %}
  {% if not scd.scd_is_bare_time(plan) %}
    {% set time = scd.scd_updated_at_sql(plan, scd.scd_blank_to_null_sql(time, type), type) %}
  {% endif %}
  {% set bound = "cast('" ~ since[:10] ~ "' as date)" if type.name == 'date' and plan.time.column
    else scd.scd_time_sql(since) %}
  {{ return(('(' ~ time ~ ' >= ' ~ bound ~ ' or ' ~ time ~ ' is null)', time ~ ' < ' ~ bound)) }}
{% endmacro %}


{# A CTE list that ends in `scd__read`, like `scd_screen_sql`. #}
{% macro scd_recent_rows_sql(plan, query, since) -%}
  {%- set scd = dbt if dbt.scd_quote else fabricscd -%}
  {%- set is_recent, is_older = scd.scd_lookback_filters(plan, since) -%}
  {%- set is_latest = plan.settings.on_duplicate_key == 'latest' -%}
  {%- set name = 'scd__unranked' if is_latest else 'scd__read' -%}
  {%- set recent = scd.scd_rows_sql(plan, query, 'scd__recent' if plan.deletes_missing else name, is_recent, false) -%}
{{ (query.ctes + ['-- The recent rows of the snapshot\'s query.\n' ~ recent]) | join(',\n') }}
  {%- if plan.deletes_missing %},
{{ scd.scd_unmatched_keys_sql(plan, query) }},
-- Add the older rows of those keys, and an empty row for each that the source lacks.
{{ scd.scd_rows_sql(plan, query, 'scd__older', is_older, false) }},
{{ name }} as (
    select {{ (plan.aliases + scd.scd_row_fields(plan)) | join(', ') }} from scd__recent
    union all
    {{ scd.scd_suspect_rows_sql(plan, 'scd__older') }}
)
  {%- endif %}
  {{- ',\n' ~ scd.scd_latest_sql(plan, name, 'scd__read') if is_latest }}
{%- endmacro %}


{# `scd__suspects`, from a pass over the keys alone: those that are live but missing, or present but not live. #}
{% macro scd_unmatched_keys_sql(plan, query) -%}
  {%- set scd, key = dbt if dbt.scd_quote else fabricscd, plan.key_aliases | join(', ') -%}
  {%- set is_unmatched -%}
case when snapshotted_data.scd__{{ 'deleted = 0' if plan.has_markers else 'from is not null' }}
            then case when source_data.scd__updated is null then 1 else 0 end
            else case when source_data.scd__updated is null then 0 else 1 end
        end
  {%- endset -%}
-- All its keys.
{{ scd.scd_rows_sql(dict(plan, time=none), query, 'scd__keys', none, false) }},
{{ scd.scd_pairs_sql(plan, 'scd__keys', is_unmatched, ['scd__updated'], false) }},
scd__suspects as (
    select {{ key }}, count(scd__updated) as scd__found
    from {{ scd.scd_pairs_in_scope_sql(plan) }}
    {{ 'and' if plan.scope else 'where' }} scd__suspect > 0
    group by {{ key }}
)
{%- endmacro %}
