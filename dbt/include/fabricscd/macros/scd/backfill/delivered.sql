{#
  The work table `delivered`: one delivery for each key and time in the query, and the faulty rows. The query is read
  once. `scd__last_run` is the journal's last run before anything else was read.
#}
{% macro scd_delivered_table_sql(backfill, query) -%}
  {%- set scd = dbt if dbt.scd_quote else fabricscd -%}
  {%- set extract, allows_copies = backfill.extract, backfill.settings.on_duplicate_key != 'error' -%}
  {%- set at = scd.scd_instant_sql(extract.alias, extract.type) if extract else 'scd__updated' -%}
  {%- set listed = (backfill.columns + backfill.key) | map(attribute='alias') | unique(true) | join(', ') -%}
  {%- set same_time = backfill.by_key ~ ', scd__at order by ' ~ scd.scd_precedence_sql(backfill) -%}
  {%- set state = "case when scd__flagged = 1 then 'flagged' else 'live' end"
    if backfill.settings.deleted_when else "'live'" -%}
  {%- set ctes -%}
{{ (query.ctes + [scd.scd_rows_sql(backfill, query, 'scd__rows')]) | join(',\n') }},
scd__dated as (
    select {{ listed }}, {{ at }} as scd__at, {{ 'scd__updated' if backfill.time else at }} as scd__updated, scd__note,
        cast({{ state }} as varchar(8)) as scd__state
    from scd__rows
),
scd__ranked as (
    select *,
        case
            when scd__note <> 'undated' then scd__note
            when scd__at is null or scd__at > {{ backfill.believed }} then '{{ 'undatable' if extract else 'future' }}'
  {%- if allows_copies %}
            when rank() over ({{ same_time }}) = 1 and rank() over ({{ same_time }}, scd__hash) > 1 then 'duplicate'
        end as scd__fault,
        row_number() over ({{ same_time }},
            scd__hash{{ ', ' ~ scd.scd_hash_columns_sql(backfill.overwritten) if backfill.overwritten }}) as scd__place
    from (
        select *, case when scd__state = 'live' then {{ scd.scd_hash_or_blank_sql(backfill.tracked) }}
            else '' end as scd__hash
        from scd__dated
    ) as hashed
  {%- else %}
            when count(*) over ({{ backfill.by_key }}, scd__at) > 1 then 'duplicate'
        end as scd__fault,
        1 as scd__place
    from scd__dated
  {%- endif %}
)
  {%- endset -%}
  {%- set last_run = 'select max(run) as scd__last_run from ' ~ scd.scd_known_runs_sql(backfill) -%}
{{ scd.scd_work_table_sql(
  backfill, 'delivered', [ctes], listed ~ ', scd__at, scd__updated, scd__state, scd__note, scd__fault, scd__last_run',
  'scd__ranked cross join (' ~ last_run ~ ') as latest\nwhere scd__place < 2 or scd__fault is not null'
) }}
{%- endmacro %}


{# The order in which a key's rows for one time stand: the first wins. #}
{% macro scd_precedence_sql(backfill) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set is_believed = scd.scd_within_a_day_sql('scd__updated', 'scd__at') %}
  {% set order = ['case when ' ~ is_believed ~ ' then 1 else 0 end'] if backfill.extract else [] %}
  {{ return(
    (order + ['scd__updated'] + backfill.order_by | map(attribute='alias') | list) | join(' desc, ') ~ ' desc'
  ) }}
{% endmacro %}


{# A derived table of those that have no fault, as deliveries. #}
{% macro scd_delivered_sql(backfill) -%}
  {%- set scd = dbt if dbt.scd_quote else fabricscd -%}
(
        select {{ scd.scd_delivery_sql(backfill, scd.scd_unrecorded(backfill, true)) }}
        from (
            select *
  {%- for column in backfill.carried[backfill.columns | length:] %},
                {{ scd.scd_null_sql(column.type) }} as {{ column.alias }}
  {%- endfor %}
            from {{ backfill.tables.delivered }} where scd__fault is null
        ) as sound
    )
{%- endmacro %}


{# The faulty keys of a work table, as `scd_refuse_faults` takes them. #}
{% macro scd_faulty_keys_sql(backfill, name) -%}
(
    select distinct {{ backfill.key_aliases | join(', ') }}, scd__fault as scd__event
    from {{ backfill.tables[name] }}
    where scd__fault is not null
)
{%- endmacro %}
