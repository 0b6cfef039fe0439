{#
  The work table `delivered`: the query's rows without their copies, and the faulty ones. The query is read once.
  `scd__last_run` is the journal's last run before anything else was read.
#}
{% macro scd_delivered_table_sql(backfill, query) -%}
  {%- set scd = dbt if dbt.scd_quote else fabricscd -%}
  {%- set ctes = query.ctes + [
    scd.scd_rows_sql(backfill, query, 'scd__rows'), scd.scd_dated_rows_sql(backfill), scd.scd_ranked_rows_sql(backfill),
  ] -%}
  {%- set columns = scd.scd_delivered_columns(backfill)
    + ['scd__at', 'scd__updated', 'scd__state', 'scd__fault', 'scd__last_run']
    + (['scd__superseded'] if backfill.extract_version else []) -%}
  {%- set last_run = 'select max(run) as scd__last_run from ' ~ scd.scd_known_runs_sql(backfill) -%}
{{ scd.scd_work_table_sql(
  backfill, 'delivered', ctes, columns | join(', '),
  'scd__ranked cross join (' ~ last_run ~ ') as latest\nwhere scd__place < 2 or scd__fault is not null'
) }}
{%- endmacro %}


{% macro scd_delivered_columns(backfill) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {{ return(backfill.columns | map(attribute='alias') | list + backfill.key | selectattr('expression')
    | map(attribute='alias') | list + ['scd__note'] + (['scd__nanos'] if scd.scd_has_nanoseconds(backfill) else [])) }}
{% endmacro %}


{# `scd__dated`: the rows with their time and state. Under `extract_version`, only those of each date's last load. #}
{% macro scd_dated_rows_sql(backfill) -%}
  {%- set scd = dbt if dbt.scd_quote else fabricscd -%}
  {%- set extract, version, settings = backfill.extract, backfill.extract_version, backfill.settings -%}
  {%- set at = scd.scd_instant_sql(extract.alias, extract.type) if extract else 'scd__updated' -%}
  {%- set state = scd.scd_first_note_of_sql([
    ('truncate', settings.truncated_when and 'scd__truncates = 1'),
    ('flagged', settings.deleted_when and 'scd__flagged = 1'),
  ], "'live'") -%}
  {%- set rows -%}
select {{ scd.scd_delivered_columns(backfill) | join(', ') }}, {{ at }} as scd__at,
        {{ scd.scd_named_sql('scd__updated' if backfill.time else at, 'scd__updated') }},
        cast({{ state }} as varchar(8)) as scd__state
    from scd__rows
  {%- endset -%}
scd__dated as (
  {%- if version %}
    select * from (
        select *, count_big(case when scd__load > 1 then 1 end) over () as scd__superseded
        from (
            select *, rank() over (
                partition by {{ (backfill.scope_aliases + ['scd__at']) | join(', ') }} order by {{ version.alias }} desc
            ) as scd__load
            from ({{ rows }}) as dated
        ) as loads
    ) as counted
    where scd__load = 1
  {%- else %}
    {{ rows }}
  {%- endif %}
)
{%- endmacro %}


{#
  `scd__ranked`. Of the rows that share a place, the first stands for all, and any that differs from it is a fault,
  unless it has no effect.
#}
{% macro scd_ranked_rows_sql(backfill) -%}
  {%- set scd = dbt if dbt.scd_quote else fabricscd -%}
  {%- set is_strict = backfill.settings.on_duplicate_key == 'error' -%}
  {%- set same_time, order = backfill.by_key ~ ', scd__at', scd.scd_precedence(backfill) -%}
  {%- set place = same_time if backfill.extract else scd.scd_same_row_sql(backfill) ~ ', scd__state' -%}
  {%- set parts = scd.scd_hash_parts(backfill.columns if is_strict else backfill.tracked) -%}
  {%- do parts.append({'sql': 'scd__updated', 'type': scd.scd_type('datetime2', none, 6)}) if backfill.sequence_by -%}
  {%- set ranking = order + ['scd__hash'] -%}
scd__ranked as (
    select *,
        case
            when scd__note <> 'undated' then scd__note
            when scd__at is null or scd__at > {{ backfill.believed }}
                then '{{ 'undatable' if backfill.extract else 'future' }}'
            when rank() over ({{ place }} order by {{ ranking | join(', ') }}) > 1
  {%- if not (is_strict or scd.scd_keeps_each_row(backfill)) %}
                and rank() over ({{ same_time }} order by {{ order | join(', ') }}) = 1
  {%- endif %} then 'duplicate'
        end as scd__fault,
        row_number() over ({{ place }} order by {{ ranking | join(', ') }}
            {{- ', ' ~ scd.scd_hash_columns_sql(backfill.overwritten) if backfill.overwritten and not is_strict }})
                as scd__place
    from (
        select *, case when count(*) over ({{ place }}) = 1 then ''
  {%- if not is_strict %} when scd__state <> 'live' then ''{% endif %}
            else {{ scd.scd_hash_sql(parts) if parts else "''" }} end as scd__hash
        from scd__dated
    ) as hashed
)
{%- endmacro %}


{# The order in which a key's rows for one time stand, as items of an ORDER BY: the first wins. #}
{% macro scd_precedence(backfill) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% if backfill.settings.on_duplicate_key == 'error' or backfill.sequence_by %}
    {{ return([]) }}
  {% endif %}
  {% set is_believed = 'case when ' ~ scd.scd_within_a_day_sql('scd__updated', 'scd__at') ~ ' then 1 else 0 end' %}
  {{ return(
    [(([is_believed] if backfill.extract else []) + scd.scd_row_order(backfill)) | join(' desc, ') ~ ' desc']
  ) }}
{% endmacro %}


{# A derived table of those that have no fault, as deliveries, with what is `given`. #}
{% macro scd_delivered_sql(backfill, given={}) -%}
  {%- set scd = dbt if dbt.scd_quote else fabricscd -%}
(
        select {{ scd.scd_delivery_sql(backfill, dict(scd.scd_unrecorded(backfill, true), **given)) }}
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
