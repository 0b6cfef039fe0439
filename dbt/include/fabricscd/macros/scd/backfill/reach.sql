{# `scd__reach`: the times that were delivered, by what they bear on. `scd__bounds`: each such key's outer versions. #}
{% macro scd_bounds_sql(splice) -%}
  {%- set scd = dbt if dbt.scd_quote else fabricscd -%}
  {%- set parts = scd.scd_reach_parts(splice) | map(attribute='alias') | list -%}
  {%- set is_later = 'h.scd__deleted = 0 and h.scd__at > r.scd__high' if splice.is_local else '1 = 0' -%}
scd__reach as (
    select {{ (parts + ['min(scd__at) as scd__low, max(scd__at) as scd__high']) | join(', ') }}
    from {{ scd.scd_delivered_sql(splice) }} as delivered
    {{ 'group by ' ~ parts | join(', ') if parts }}
),
scd__bounds as (
    select h.{{ splice.key_aliases | join(', h.') }},
  {%- for time in ('at', 'from') %}
        max(case when h.scd__deleted = 0 and h.scd__at < r.scd__low then h.scd__{{ time }} end)
            as scd__first_{{ time }},
        min(case when {{ is_later }} then h.scd__{{ time }} end) as scd__last_{{ time }}{{ ',' if loop.first }}
  {%- endfor %}
    from {{ scd.scd_sighted_versions_sql(splice) }} as h
    join scd__reach as r on {{ scd.scd_all_match_sql(scd.scd_reach_parts(splice), 'h', 'r') or '1 = 1' }}
    group by h.{{ splice.key_aliases | join(', h.') }}
)
{%- endmacro %}


{% macro scd_reach_parts(splice) %}
  {{ return(splice.key if not splice.extract else [] if splice.can_change_scope else splice.scope) }}
{% endmacro %}


{# A derived table of the stored versions, each with the time at which it was sighted. #}
{% macro scd_sighted_versions_sql(splice) -%}
  {%- set scd = dbt if dbt.scd_quote else fabricscd -%}
  {%- set values = scd.scd_stored_values(splice) + [splice.meta.scd_id.prior ~ ' as scd__id'] -%}
  {%- set versions = scd.scd_history_versions_sql(splice.history, [], values, false, scd.scd_time_sql(none)) -%}
(
        select *,
  {%- if splice.starts_at_once %}
            -- A first version may start before its time.
            case when scd__deleted = 0 and scd__from < scd__updated
                and scd__updated < coalesce(scd__to, {{ scd.scd_time_sql(splice.probe.horizon) }})
                then scd__updated else scd__from end as scd__at
  {%- else %}
            case when scd__deleted = 1 then scd__from
                else coalesce({{ scd.scd_instant_sql(splice.extract.alias, splice.extract.type) }}, scd__from)
            end as scd__at
  {%- endif %}
        from {{ scd.scd_keyed_and_timed_sql(splice, versions) }} as timed
    )
{%- endmacro %}


{# The query's columns and `dbt_updated_at`, from the history or its journal. #}
{% macro scd_stored_values(splice) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set values = [scd.scd_history_time_sql(splice.history, 'updated_at') ~ ' as scd__recorded'] %}
  {% for column in splice.columns %}
    {% do values.append(column.prior ~ ' as ' ~ column.alias) %}
  {% endfor %}
  {{ return(values) }}
{% endmacro %}


{# Such `rows` with the key's expressions and `scd__updated`, which is read as the config now says, where it can be. #}
{% macro scd_keyed_and_timed_sql(splice, rows) -%}
  {%- set scd, column = dbt if dbt.scd_quote else fabricscd, splice.time and splice.time.column -%}
  {%- set recorded = scd.scd_to_precision_sql(splice, 'scd__recorded') -%}
  {%- set own = column and scd.scd_updated_at_sql(splice, scd.scd_blank_to_null_sql(column.alias, column.type), column.type) -%}
(
        select *,
  {%- for part in splice.key if part.expression %}
            {{ part.expression }} as {{ part.alias }},
  {%- endfor %}
            {{ 'coalesce(' ~ own ~ ', ' ~ recorded ~ ')'
              if column and column not in splice.overwritten else recorded }} as scd__updated
        from {{ rows }} as source_data
    )
{%- endmacro %}
