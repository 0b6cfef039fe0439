{# `truncated_when`. A truncate is a delete for each key that has a row since the truncate before. #}

{# `scd__truncates`: the known and the delivered ones, numbered in order. None is from before a prune's cut-off. #}
{% macro scd_truncates_sql(log) -%}
  {%- set scd = dbt if dbt.scd_quote else fabricscd -%}
  {%- set order = scd.scd_row_order(log) | join(', ') -%}
scd__truncates as (
    select {{ order }}, min(scd__is_new) as scd__is_new, row_number() over (order by {{ order }}) as scd__number
    from (
        select {{ order }}, 1 as scd__is_new from {{ log.tables.delivered }}
        {{ scd.scd_pruned_join_sql(log) }}
        where scd__state = 'truncate' and scd__fault is null and (scd__pruned is null or scd__at >= scd__pruned)
  {%- if log.probe.exists %}
        union all
        select {{ order }}, 0 from {{ scd.scd_log_entries_sql(log, ['truncate']) }} as known
  {%- endif %}
    ) as listed
    group by {{ order }}
)
{%- endmacro %}


{#
  `scd__truncated`: the rows, the new truncates, and the deletes that all truncates stand for. A version that no row
  accounts for, as after an edit by hand, must end too, and stay ended. `scd__floor` is the time of the truncate
  before a row.
#}
{% macro scd_truncated_keys_sql(log) -%}
  {%- set scd = dbt if dbt.scd_quote else fabricscd -%}
  {%- set order, row = scd.scd_row_order(log) | join(', '), scd.scd_delivery_sql(log) -%}
  {%- set running = 'over (order by ' ~ order ~ ', scd__is_truncate desc rows unbounded preceding)' -%}
  {%- set no_time = scd.scd_time_sql(none) -%}
-- Count the truncates before each row. Rows of the same time come after it, unless their order says otherwise.
scd__spells as (
    select *, sum(scd__is_truncate) {{ running }} as scd__spell,
        max(case when scd__is_truncate = 1 then scd__updated end) {{ running }} as scd__floor
    from (
        select {{ row }}, 0 as scd__is_truncate from scd__news
        union all
        select {{ scd.scd_delivery_sql(log, scd.scd_truncate_row(log)) }}, 1 from scd__truncates as truncates
    ) as listed
),
scd__truncated as (
    select {{ row }}, scd__floor from scd__spells where scd__is_truncate = 0 or scd__origin = 'new'
    union all
    select {{ scd.scd_delivery_sql(log, scd.scd_truncating_delete(log, 'truncate'), 'last_rows.') }}, {{ no_time }}
    from (
        select *, row_number() over ({{ log.by_key }}, scd__spell order by scd__updated desc, scd__entry) as scd__age
        from scd__spells where scd__counts = 1
    ) as last_rows
    join scd__truncates as truncates on scd__number = scd__spell + 1
    where scd__age = 1 and (scd__next_time is null or truncates.scd__updated < scd__next_time)
  {%- if log.probe.exists %}
    union all
    select {{ scd.scd_delivery_sql(log, dict(scd.scd_plain_row(), **scd.scd_truncating_delete(log, 'stored')),
        'stored.') }}, {{ no_time }}
    from {{ scd.scd_stored_versions_sql(log) }} as stored
    join scd__truncates as truncates
        on scd__from < truncates.scd__updated and (scd__to is null or truncates.scd__updated < scd__to)
    where scd__is_new = 1 and scd__deleted = 0
    union all
    select {{ scd.scd_delivery_sql(log, dict(scd.scd_truncating_delete(log, 'stored'), counts=1), 'known.') }},
        {{ no_time }}
    from scd__news as known
    join scd__truncates as truncates on truncates.scd__updated = known.scd__at
    where scd__origin = 'derived' and scd__state = 'flagged'
  {%- endif %}
)
{%- endmacro %}


{# What is `given` for a delete of this `origin` at the place of a truncate. #}
{% macro scd_truncating_delete(log, origin) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set given = dict(
    scd.scd_unrecorded(log, true), at='truncates.scd__updated', updated='truncates.scd__updated', state="'flagged'",
    nanos='truncates.scd__nanos' if scd.scd_has_nanoseconds(log) else 'cast(null as int)', origin="'" ~ origin ~ "'",
    fate='null',
  ) %}
  {% for column in (log.sequence_by + log.order_by) | reject('in', log.key) %}
    {% do given.update({column.alias: 'truncates.' ~ column.alias}) %}
  {% endfor %}
  {{ return(given) }}
{% endmacro %}


{# And for a truncate itself, which has no key and no values. #}
{% macro scd_truncate_row(log) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set given = {} %}
  {% for column in log.carried + log.key %}
    {% do given.update({column.alias: scd.scd_null_sql(column.type)}) %}
  {% endfor %}
  {% do given.update(dict(scd.scd_truncating_delete(log, 'new'), **scd.scd_plain_row("'new'", 0))) %}
  {{ return(dict(given, state="'truncate'", origin="case when scd__is_new = 1 then 'new' else 'former' end")) }}
{% endmacro %}
