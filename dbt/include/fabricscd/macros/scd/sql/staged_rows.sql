{#
  `scd__changes`, the rows of the staging table. An event gives up to four: one that ends or amends the open versions,
  one that starts a version, one that says how the key was `seen`, and a note. docs/design.md lists their columns.
#}
{% macro scd_staged_rows_sql(plan) -%}
  {%- set scd, meta = dbt if dbt.scd_quote else fabricscd, plan.meta -%}
  {%- set starts = ['new', 'changed', 'returned'] + (['deleted'] if plan.hard_deletes == 'new_record' else []) -%}
  {%- set writes = "scd__event not in ('stale', 'unsure')" if scd.scd_compares_times(plan)
    else 'scd__event is not null' -%}
  {%- set amends = ['overwritten' if plan.overwritten, 'refreshed' if scd.scd_deciding_columns(plan) is not none] -%}
-- An event gives a row to end the open version, one to insert the next, one for the recheck, and one for a warning.
scd__kinds as (select 'update' as scd__kind union all select 'insert' union all select 'seen' union all select 'note'),
scd__changes as (
    select
        case
            when scd__kind in ('seen', 'note') then 'none'
  {%- if plan.hard_deletes != 'ignore' %}
            when scd__kind = 'update' and scd__event = 'deleted' then 'delete'
  {%- endif %}
            else scd__kind
        end as dbt_change_type,
        case
            when scd__kind = 'note' then scd__warning
            when scd__kind = 'seen' and {{ writes }} then 'seen'
  {%- if plan.hard_deletes == 'new_record' %}
            when scd__kind = 'insert' and scd__event = 'deleted' then 'marker'
  {%- endif %}
            when scd__kind = 'update' and scd__event in ('changed', 'returned') then 'ended'
            else scd__event
        end as scd__event,
  {%- if plan.has_checksum_column %}
        case when scd__kind = 'seen' then scd__checksum end as scd__checksum,
  {%- endif %}
        {{ plan.columns | join(', ', 'alias') }},
        {{ scd.scd_staged_id_sql(plan) }} as {{ meta.scd_id.alias }},
        {{ scd.scd_staged_updated_at_sql(plan) }} as {{ meta.updated_at.alias }},
        case when scd__kind = 'insert' then scd__at else scd__from end as {{ meta.valid_from.alias }},
  {%- if meta.is_deleted %}
        case when scd__kind = 'insert' and scd__event = 'deleted' then 'True' else 'False' end
            as {{ meta.is_deleted.alias }},
  {%- endif %}
        case when scd__kind = 'insert'{% for event in amends | select %} or scd__event = '{{ event }}'{% endfor %}
            then {{ scd.scd_time_sql(plan.probe.sentinel) }} else scd__at end as {{ meta.valid_to.alias }}
    from scd__events
    cross join scd__kinds
    where scd__kind = 'update' and scd__open > 0 and {{ writes }}
        or scd__kind = 'insert' and scd__event in ('{{ starts | join("', '") }}')
        or scd__kind = 'seen' and scd__event is not null
        or scd__kind = 'note' and scd__warning is not null
)
{%- endmacro %}


{% macro scd_staged_id_sql(plan) -%}
case scd__kind
            when 'insert' then {{ (dbt if dbt.scd_quote else fabricscd).scd_version_id_sql(plan, 'scd__at') }}
  {%- if not plan.has_checksum_column %}
            when 'seen' then cast(scd__checksum as varchar(32))
  {%- endif %}
  {%- if plan.shows_ids %}
            else scd__id
  {%- endif %}
        end
{%- endmacro %}


{#
  NULL leaves the stored one. A closed version keeps the time of its flagged delete, by which later rows are stale.
  If the delete has none, that is the version's own.
#}
{% macro scd_staged_updated_at_sql(plan) -%}
  {%- set scd = dbt if dbt.scd_quote else fabricscd -%}
case
  {%- if plan.settings.deleted_when and plan.time %}
            when scd__event = 'deleted' and {{ scd.scd_is_undated_sql('scd__updated') }}
                then case when scd__kind = 'insert' then scd__recorded_at end
  {%- endif %}
            when scd__kind = 'insert'{% for event in scd.scd_redating_events(plan) %}
                or scd__event = '{{ event }}'{% endfor %}
                then coalesce(scd__updated, scd__at)
        end
{%- endmacro %}


{# The events that give a stored version another `dbt_updated_at`. #}
{% macro scd_redating_events(plan) %}
  {{ return([
    'refreshed' if (dbt if dbt.scd_quote else fabricscd).scd_deciding_columns(plan) is not none,
    'deleted' if plan.settings.deleted_when and plan.time and plan.hard_deletes == 'invalidate',
  ] | select | list) }}
{% endmacro %}
