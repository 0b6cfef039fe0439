{# A CTE list that ends in `scd__changes`, the rows of the staging table. #}
{% macro scd_changes_sql(plan, source_sql) -%}
  {%- set scd = fabricscd | default(dbt) -%}
  {%- set query_ctes = plan.query_ctes if source_sql == plan.sql else scd.scd_query_ctes_sql(source_sql) -%}
  {%- if plan.replays -%}
{{ scd.scd_replay_sql(plan, query_ctes) }}
  {%- else -%}
{{ scd.scd_keyed_sql(plan, query_ctes) }},
{{ scd.scd_source_sql(plan, 'scd__keyed', plan.key | map(attribute='alias') | list) }},
{{ scd.scd_compared_sql(plan) }},
{{ scd.scd_events_sql(plan) }},
{{ scd.scd_event_rows_sql(plan) }}
  {%- endif -%}
{%- endmacro %}


{# The one pass over the source and the open versions. Rows with neither an event nor a note go no further. #}
{% macro scd_compared_sql(plan) -%}
  {%- set scd = fabricscd | default(dbt) -%}
  {%- set located = (plan.key + plan.scope) | map(attribute='alias') | list -%}
  {%- set wanted = plan.columns if plan.strategy == 'custom' or scd.scd_is_coarse(plan) else plan.checked + plan.overwritten + plan.scope -%}
  {%- set scope = plan.scope | map(attribute='alias') | join(', ') -%}
scd__compared as (
    select
  {%- for alias in (plan.columns + plan.key) | map(attribute='alias') | unique(true) %}
    {%- if plan.deletes_missing and alias in located %}
        case when source_data.scd__copies is null then snapshotted_data.{{ alias }} else source_data.{{ alias }} end as {{ alias }},
    {%- else %}
        source_data.{{ alias }},
    {%- endif %}
  {%- endfor %}
        source_data.scd__updated,
        snapshotted_data.scd__from as scd__open_from,
        snapshotted_data.scd__updated as scd__open_updated,
        snapshotted_data.scd__marker as scd__open_marker,
  {%- if scope %}
        source_data.scd__witness,
  {%- endif %}
        {{ scd.scd_event_sql(plan) }} as scd__event,
        case when source_data.scd__copies > 1 then 'duplicate' when source_data.scd__copies = 1
            then {{ scd.scd_time_note_sql(plan, 'source_data.scd__given', 'source_data.scd__updated') }} end as scd__note
  {%- if scope %}
    from (
        select *, row_number() over (partition by {{ scope }} order by scd__copies) as scd__witness from scd__source
    ) as source_data
  {%- else %}
    from scd__source as source_data
  {%- endif %}
    {{ 'full' if plan.deletes_missing else 'left' }} join {{ scd.scd_versions_sql(plan, wanted, true) }} as snapshotted_data
        on {{ scd.scd_all_match_sql(plan.key, 'source_data', 'snapshotted_data', true) }}
),
scd__candidates as (
  {%- if scope %}
    -- One row of each scope is kept, to show that the source holds the scope.
    select * from (
        select *, min(scd__witness) over (partition by {{ scope }}) as scd__scope_seen
        from scd__compared
        where scd__event is not null or scd__note is not null or scd__witness = 1
    ) as scoped
    where scd__scope_seen is not null
  {%- else %}
    select * from scd__compared where coalesce(scd__event, scd__note) is not null
  {%- endif %}
)
{%- endmacro %}


{# What a source row means for one open version of its key. #}
{% macro scd_event_sql(plan) -%}
  {%- set scd = fabricscd | default(dbt) -%}
case
  {%- if plan.hard_deletes != 'ignore' %}
            when source_data.{{ 'scd__copies is null' if plan.deletes_missing else 'scd__flagged = 1' }}
                then case when snapshotted_data.scd__marker = 0 then 'deleted' end
  {%- endif %}
            when snapshotted_data.scd__from is null then 'new'
            when snapshotted_data.scd__marker = 1 then 'returned'
  {%- if plan.strategy == 'check' %}
            when case when {{ scd.scd_all_same_sql(plan.checked, 'source_data', 'snapshotted_data') }} then 0 else 1 end = 1 then 'changed'
  {%- elif plan.strategy == 'custom' %}
            when {{ scd.scd_enclose(plan.row_changed) }} then 'changed'
  {%- else %}
    {%- set recorded = scd.scd_to_precision_sql(plan, 'snapshotted_data.scd__updated') %}
    {%- if scd.scd_is_coarse(plan) %}
            {{ scd.scd_rounded_event_sql(plan) }}
    {%- endif %}
            when source_data.scd__updated > {{ recorded }}
                or {{ recorded }} > {{ plan.clock }} and source_data.scd__updated <> {{ recorded }} then 'changed'
  {%- endif %}
  {%- if plan.overwritten %}
            when {{ scd.scd_all_same_sql(plan.overwritten, 'source_data', 'snapshotted_data') }} then null
            else 'overwritten'
  {%- endif %}
        end
{%- endmacro %}


{# A time that rounds to the stored one tells nothing, so the other values decide. #}
{% macro scd_rounded_event_sql(plan) -%}
  {%- set scd = fabricscd | default(dbt) -%}
  {%- set steady = [] -%}
  {%- for column in plan.columns if column.stored and column.stored.type.id == column.type.id
      and column != plan.time.column and column not in plan.overwritten -%}
    {%- do steady.append(column) -%}
  {%- endfor -%}
when source_data.scd__updated <> snapshotted_data.scd__updated
                and cast(try_cast(source_data.scd__updated as {{ plan.meta.updated_at.stored.type.sql }}) as datetime2(6)) = snapshotted_data.scd__updated
                then case when {{ scd.scd_all_same_sql(steady, 'source_data', 'snapshotted_data') }} then 'refreshed' else 'changed' end
{%- endmacro %}
