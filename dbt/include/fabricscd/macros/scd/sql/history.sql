{#
  The stored versions as a derived table: `columns` and the key in the plan's types, and the meta
  columns under fixed names. `scd__to` is NULL on an open version, whatever `scd__end` holds.
  It is no CTE, since some engines would store one that is used twice.
#}
{% macro scd_versions_sql(plan, columns=[], only_open=false) -%}
  {%- set scd = context.get('fabricscd', dbt) -%}
  {%- set meta, zone, expressions = plan.meta, plan.settings.updated_at_timezone, plan.key | selectattr('expression') | list -%}
  {%- set epoch, none_yet = scd.scd_time_sql('1900-01-01'), scd.scd_time_sql(none) -%}
  {%- set is_open = scd.scd_open_sql(plan.site, meta.valid_to.prior or none_yet) -%}
  {%- set versions -%}
(
        select
    {%- for column in (plan.columns if expressions or zone else (plan.key + columns) | unique(true, 'alias')) %}
            {{ column.prior }}{{ ' as ' ~ column.alias if column.prior != column.alias }},
    {%- endfor %}
    {%- for column in (meta.values() | selectattr('stored') | list + plan.dropped) if only_open and plan.strategy == 'custom' %}
            {{ column.prior or column.quoted }} as {{ column.alias or column.quoted }},
    {%- endfor %}
            {{ meta.scd_id.prior or 'cast(null as varchar(32))' }} as scd__id,
            coalesce({{ meta.updated_at.prior or none_yet }}, {{ epoch }}) as scd__{{ 'recorded' if zone else 'updated' }},
            coalesce({{ meta.valid_from.prior or none_yet }}, {{ epoch }}) as scd__from,
            {{ meta.valid_to.prior or none_yet }} as scd__end,
            case when not {{ is_open }} then {{ meta.valid_to.prior or none_yet }} end as scd__to,
            {{ 'case when ' ~ meta.is_deleted.target ~ " = 'True' then 1 else 0 end" if meta.is_deleted and meta.is_deleted.stored else 0 }} as scd__marker
        {{ 'where 1 = 0' if not plan.site.exists else 'from ' ~ plan.table ~ (' where ' ~ is_open if only_open else '') }}
    )
  {%- endset -%}
  {%- if expressions or zone -%}
(
        select *
    {%- for part in expressions %}, {{ part.expression }} as {{ part.alias }}{% endfor %}
    {%- if zone %}, {{ scd.scd_rezoned_sql(plan) }} as scd__updated{% endif %}
        from {{ versions }} as typed
    )
  {%- else -%}
{{ versions }}
  {%- endif -%}
{%- endmacro %}


{#
  A version's `updated_at` in the present time zone. One that was recorded under another zone, or
  none, lies many minutes from it.
#}
{% macro scd_rezoned_sql(plan) -%}
  {%- set scd = context.get('fabricscd', dbt) -%}
  {%- set zoned = scd.scd_updated_at_sql(dict(plan, time=dict(plan.time, sql=scd.scd_given_sql(plan.time)))) -%}
case when abs(datediff_big(minute, scd__recorded, {{ zoned }})) between 2 and 1560
            then {{ zoned }} else scd__recorded end
{%- endmacro %}


{# The order in which a key's versions stand for it: the open one that starts last, else the last to end. #}
{% macro scd_last_first_sql(alias) -%}
case when {{ alias }}.scd__to is null then 0 else 1 end, {{ alias }}.scd__to desc,
                {{ alias }}.scd__from desc, {{ alias }}.scd__marker, {{ alias }}.scd__updated desc
{%- endmacro %}


{# Aggregates over `scd_versions_sql` whose text changes with every run that adds, ends or moves a version. #}
{% macro scd_state_sql() -%}
concat(count_big(*), ' ', count_big(scd__end), ' ', count_big(scd__to), ' ', max(scd__from), ' ', max(scd__end))
{%- endmacro %}
