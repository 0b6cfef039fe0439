{#
  A CTE list that ends in `scd__changes`, the staging table: how the timeline's versions differ from the stored ones.
  Besides a plain run's rows, it has some of type `none` whose event is restated, removed or extra.
  `queries` collects the query, which a project's own staging may have changed.
#}
{% macro scd_backfill_changes_sql(backfill, query, queries) -%}
  {%- set scd = dbt if dbt.scd_quote else fabricscd -%}
  {%- do queries.append(query) -%}
  {%- set meta, data = backfill.meta, backfill.carried | join(', ', 'alias') -%}
{{ scd.scd_wanted_versions_sql(backfill) }},
  {%- if backfill.probe.exists %}
{{ scd.scd_surviving_versions_sql(backfill) }},
{{ scd.scd_identified_versions_sql(backfill) }},
{{ scd.scd_difference_sql(scd.scd_rewritten_table(backfill), 'scd__identified', backfill.key_aliases) }},
scd__changes as (
    select
        case
            when scd__action = 'insert' and scd__stored_copies = 0 then 'insert'
            when scd__action = 'update' and scd__event = 'deleted' then 'delete'
            when scd__action = 'update' and scd__event in ('ended', 'overwritten') then 'update'
            else 'none'
        end as dbt_change_type,
        scd__event, scd__action, scd__stored_from, {{ data }}, {{ meta.values() | join(', ', 'alias') }}
    from scd__difference
)
  {%- else %}
scd__changes as (
    select 'insert' as dbt_change_type, scd__event, 'insert' as scd__action, {{ data }},
        {{ scd.scd_staged_meta_sql(backfill, scd.scd_version_id_sql(backfill, 'scd__from'), 'scd__updated') }}
    from scd__wanted
)
  {%- endif -%}
{%- endmacro %}


{#
  The history as `scd_difference_sql` takes it. A version that stays keeps its values in columns that the query has
  lost.
#}
{% macro scd_rewritten_table(backfill) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set meta = [] %}
  {% for role, column in backfill.meta.items() %}
    {% set type = {'scd_id': column.type, 'is_deleted': scd.scd_type('varchar', 5)}.get(role,
      scd.scd_type('datetime2', none, 6)) %}
    {% do meta.append(dict(column, type=type)) %}
  {% endfor %}
  {{ return(dict(backfill, columns=backfill.columns + meta, all_columns=backfill.carried + meta)) }}
{% endmacro %}


{% macro scd_staged_meta_sql(backfill, id, updated) -%}
  {%- set scd = dbt if dbt.scd_quote else fabricscd -%}
  {%- set meta = backfill.meta -%}
{{ id }} as {{ meta.scd_id.alias }},
        {{ updated }} as {{ meta.updated_at.alias }},
        scd__from as {{ meta.valid_from.alias }},
        coalesce(scd__to, {{ scd.scd_time_sql(backfill.probe.sentinel) }}) as {{ meta.valid_to.alias }}
  {%- if meta.is_deleted %},
        case when scd__deleted = 1 then 'True' else 'False' end as {{ meta.is_deleted.alias }}
  {%- endif -%}
{%- endmacro %}


{# As in a plain run, a closed version keeps the time of its flagged delete. #}
{% macro scd_keeps_time_of_delete(backfill) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {{ return(backfill.extract and 'deleted' in scd.scd_redating_events(backfill)) }}
{% endmacro %}


{# `scd__wanted`: a version for each live event, and a marker with its values if a marked delete ends it. #}
{% macro scd_wanted_versions_sql(backfill) -%}
  {%- set scd = dbt if dbt.scd_quote else fabricscd -%}
  {%- set timeline, in_order = backfill.tables.timeline, 'over (' ~ backfill.by_key ~ ' order by scd__row)' -%}
  {%- set sources = {'source': backfill.probe.exists, 'overwriter': backfill.overwritten, 'filler': backfill.gained} -%}
-- Each event holds until the next.
scd__events as (
    select *, lead(scd__start) {{ in_order }} as scd__end, lead(scd__start, 2) {{ in_order }} as scd__marker_end,
        lead(scd__final_state) {{ in_order }} as scd__state_after,
        lead(scd__marker) {{ in_order }} as scd__marker_after,
        lead(scd__final_updated) {{ in_order }} as scd__updated_after
    from {{ timeline }}
    where scd__event is not null
),
scd__wanted as (
    select
  {%- for alias in backfill.aliases %}
        {{ scd.scd_wanted_value_sql(backfill, alias) }} as {{ alias }},
  {%- endfor %}
        case when scd__is_copy = 1 or events.scd__final_state <> 'live' then 1 else 0 end as scd__deleted,
        case when scd__is_copy = 1 then scd__end else events.scd__start end as scd__from,
        case when scd__is_copy = 1 then scd__marker_end else scd__end end as scd__to,
        case
  {%- if backfill.settings.deleted_when and not backfill.starts_at_once %}
            when scd__state_after = 'flagged' and scd__updated_after is null then events.scd__final_updated
  {%- endif %}
            when scd__is_copy = 1 then coalesce(scd__updated_after, scd__end)
  {%- if scd.scd_keeps_time_of_delete(backfill) %}
            when scd__state_after = 'flagged' and scd__marker_after is null then scd__updated_after
  {%- endif %}
            else coalesce(events.scd__final_updated, events.scd__start) end as scd__updated,
        case when scd__is_copy = 1 or events.scd__final_state <> 'live' then 'marker'
            else events.scd__event end as scd__event,
        case when scd__is_copy = 0 and scd__state_after <> 'live' then 'deleted' else 'ended' end as scd__ending
    from scd__events as events
  {%- for name, is_needed in sources.items() if is_needed %}
    {{ 'left ' if name == 'filler' }}join {{ timeline }} as {{ name }}
        on {{ name }}.scd__row = events.scd__{{ name }} and {{ scd.scd_all_match_sql(backfill.key, name, 'events') }}
  {%- endfor %}
    cross join (select 0 as scd__is_copy union all select 1) as kinds
    where scd__is_copy = 0 and (events.scd__final_state = 'live' or events.scd__marker = 'stored')
            and (scd__end is null or events.scd__start < scd__end)
        or scd__is_copy = 1 and events.scd__final_state = 'live' and scd__marker_after = 'copy'
)
{%- endmacro %}


{# A wanted version's value in one column, from the row of the timeline that holds it. #}
{% macro scd_wanted_value_sql(backfill, alias) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set own = [backfill.extract] if backfill.extract else backfill.time.inputs %}
  {% set held = scd.scd_held_columns(backfill).get(alias, {'alias': alias}).alias %}
  {% if alias in backfill.overwritten | map(attribute='alias') %}
    {% set value = 'overwriter.' ~ held %}
  {% elif not backfill.probe.exists %}
    {% set value = 'events.' ~ alias %}
  {% elif alias in own | map(attribute='alias') %}
    {% set value = 'case when events.scd__borrows = 1 then events.' ~ alias ~ ' else source.' ~ alias ~ ' end' %}
  {% else %}
    {% set value = 'source.' ~ held %}
  {% endif %}
  {% set is_gained = alias in backfill.gained | map(attribute='alias') %}
  {{ return('coalesce(' ~ value ~ ', filler.' ~ alias ~ ')' if is_gained else value) }}
{% endmacro %}
