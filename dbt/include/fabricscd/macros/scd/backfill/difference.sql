{#
  A CTE list that ends in `scd__changes`: how the timeline's versions differ from the stored ones. Besides a plain
  run's rows, it has some of type `none` whose event is restated, removed or twin. Those name a version by its id and
  `scd__stored_from`. `queries` collects the query, which a project's own staging may have changed.
#}
{% macro scd_difference_sql(splice, query, queries) -%}
  {%- set scd = dbt if dbt.scd_quote else fabricscd -%}
  {%- do queries.append(query) -%}
{{ scd.scd_event_starts_sql(splice) }},
{{ scd.scd_wanted_versions_sql(splice) }},
{% if splice.probe.exists -%}
{{ scd.scd_paired_versions_sql(splice) }},
{{ scd.scd_actions_sql(splice) }},
{% endif -%}
{{ scd.scd_backfill_changes_sql(splice) }}
{%- endmacro %}


{# `scd__wanted`: a version for each live event, and a marker with its values if a marked delete ends it. #}
{% macro scd_wanted_versions_sql(splice) -%}
  {%- set values = [] -%}
  {%- for alias in splice.aliases -%}
    {%- set overwritten = splice.overwritten | map(attribute='alias') | list -%}
    {%- do values.append('scd__final_' ~ (overwritten.index(alias) + 1) ~ ' as ' ~ alias
      if alias in overwritten else alias) -%}
  {%- endfor -%}
scd__spans as (
    select {{ values | join(', ') }}, scd__hash, scd__event, scd__state, scd__start, scd__updated,
        coalesce(lead(scd__start) over ({{ splice.in_order }}), scd__last_to) as scd__end,
        lead(scd__start, 2) over ({{ splice.in_order }}) as scd__marker_end,
        lead(scd__state) over ({{ splice.in_order }}) as scd__state_after,
        lead(scd__updated) over ({{ splice.in_order }}) as scd__updated_after
    from scd__timed
),
scd__wanted as (
    select {{ splice.listed }}, scd__hash,
        case when scd__follows = 1 or scd__event = 'orphan' then 1 else 0 end as scd__deleted,
        case when scd__follows = 1 then scd__end else scd__start end as scd__from,
        case when scd__follows = 1 then scd__marker_end else scd__end end as scd__to,
        case when scd__follows = 1 then coalesce(scd__updated_after, scd__end) else scd__updated end as scd__updated,
        case when scd__follows = 1 then 'marker' else scd__event end as scd__event,
        case when scd__follows = 0 and scd__state_after <> 'live' then 'deleted' else 'ended' end as scd__ending
    from scd__spans
    cross join (select 0 as scd__follows union all select 1) as kinds
    where scd__event <> 'deleted' and (scd__follows = 0 or scd__state = 'live' and scd__state_after = 'marked')
)
{%- endmacro %}


{#
  `scd__paired`: the wanted and the stored versions, in groups of at most one of each. A version survives as the first
  wanted one with its content that overlaps it, and failing that as the one with its start.
#}
{% macro scd_paired_versions_sql(splice) -%}
  {%- set scd = dbt if dbt.scd_quote else fabricscd -%}
  {%- set alike = splice.by_key ~ ', scd__content order by scd__from, scd__is_wanted' -%}
  {%- set time = ", case when scd__deleted = 0 then scd__updated end" if splice.strategy == 'timestamp' else '' -%}
scd__versions as (
    select *, concat(scd__deleted, scd__hash{{ time }}, case when scd__event = 'twin' then 'twin' end) as scd__content,
        {{ scd.scd_hash_or_blank_sql(splice.columns | reject('in', splice.overwritten) | list) }} as scd__values,
        {{ scd.scd_hash_or_blank_sql(splice.overwritten) }} as scd__amended,
        max(case when scd__is_wanted = 0 then scd__from end) over ({{ splice.by_key }}) as scd__last_from
    from (
        select *, 1 as scd__is_wanted, cast(null as {{ splice.meta.scd_id.type.sql }}) as scd__id
        from scd__wanted
        union all
        select {{ splice.listed }}, scd__hash, case when scd__origin = 'marker' then 1 else 0 end, scd__from, scd__to,
            scd__updated, scd__damage, null, 0, scd__id
        from {{ splice.tables.timeline }}
        where scd__from is not null
    ) as stacked
),
scd__linked as (
    select *,
        case when lag(scd__is_wanted) over ({{ alike }}) <> scd__is_wanted
            and lag(coalesce(scd__to, {{ scd.scd_history_forever_sql() }})) over ({{ alike }}) > scd__from
            then 1 else 0 end as scd__overlaps
    from scd__versions
),
scd__paired as (
    select *,
        case when scd__overlaps > lag(scd__overlaps) over ({{ alike }}) then lag(scd__from) over ({{ alike }})
            else scd__from end as scd__pair_from,
        case when scd__overlaps > lag(scd__overlaps) over ({{ alike }})
            or scd__overlaps < lead(scd__overlaps) over ({{ alike }}) or scd__event = 'twin' then scd__content
            else cast(scd__deleted as varchar(1)) end as scd__pair
    from scd__linked
)
{%- endmacro %}


{# `scd__actions`: what each group needs. Open versions that are not the last end with the first change after it. #}
{% macro scd_actions_sql(splice) -%}
  {%- set pair = splice.by_key ~ ', scd__pair, scd__pair_from order by scd__is_wanted' -%}
scd__matched as (
    select *,
  {%- for name in ('id', 'from', 'to', 'values', 'amended') %}
        lag(scd__{{ name }}) over ({{ pair }}) as scd__stored_{{ name }},
  {%- endfor %}
        lead(scd__is_wanted) over ({{ pair }}) as scd__survives,
        min(case when scd__is_wanted = 0 then null when scd__from > scd__last_from then scd__from
            when scd__to > scd__last_from then scd__to end) over ({{ splice.by_key }}) as scd__twins_end
    from scd__paired
),
scd__actions as (
    select *,
        case
            when scd__event = 'twin' then case when scd__twins_end is not null then 'twin' end
            when scd__is_wanted = 0 then case when scd__survives is null then 'removed' end
            when scd__stored_from is null then 'insert'
            when scd__stored_from <> scd__from or scd__stored_values <> scd__values then 'restated'
            when scd__stored_to is null then
                case when scd__stored_amended <> scd__amended then 'overwritten'
                    when scd__to is not null then scd__ending end
            when scd__to is null or scd__to <> scd__stored_to or scd__stored_amended <> scd__amended then 'restated'
        end as scd__action
    from scd__matched
)
{%- endmacro %}


{# `scd__changes`. A stored version that keeps its start and values keeps its `dbt_updated_at`, which NULL means. #}
{% macro scd_backfill_changes_sql(splice) -%}
  {%- set scd = dbt if dbt.scd_quote else fabricscd -%}
  {%- set meta, id = splice.meta, scd.scd_version_id_sql(splice, 'scd__from') -%}
  {%- set sentinel = scd.scd_time_sql(splice.probe.sentinel) -%}
scd__changes as (
    select
  {%- if splice.probe.exists %}
        case when scd__action = 'insert' then 'insert' when scd__action = 'deleted' then 'delete'
            when scd__action in ('ended', 'overwritten') then 'update' else 'none' end as dbt_change_type,
        case when scd__action = 'insert' then scd__event else scd__action end as scd__event,
        case when scd__action = 'insert' then {{ id }}
            when scd__is_wanted = 1 then scd__stored_id else scd__id end as {{ meta.scd_id.alias }},
        case when scd__is_wanted = 1 and (scd__stored_from is null or scd__stored_from <> scd__from
            or scd__stored_values <> scd__values) then scd__updated end as {{ meta.updated_at.alias }},
        coalesce(case when scd__action = 'twin' then scd__twins_end else scd__to end, {{ sentinel }})
            as {{ meta.valid_to.alias }},
        case when scd__is_wanted = 1 then scd__stored_from else scd__from end as scd__stored_from,
  {%- else %}
        'insert' as dbt_change_type, scd__event, {{ id }} as {{ meta.scd_id.alias }},
        scd__updated as {{ meta.updated_at.alias }}, coalesce(scd__to, {{ sentinel }}) as {{ meta.valid_to.alias }},
  {%- endif %}
  {%- if meta.is_deleted %}
        case when scd__deleted = 1 then 'True' else 'False' end as {{ meta.is_deleted.alias }},
  {%- endif %}
        scd__from as {{ meta.valid_from.alias }}, {{ splice.columns | map(attribute='alias') | join(', ') }}
    from {{ 'scd__actions\n    where scd__action is not null' if splice.probe.exists else 'scd__wanted' }}
)
{%- endmacro %}


{# A version whose start has moved keeps the id of that start. A new version there takes the run's time into its own. #}
{% macro scd_avoid_taken_ids_sql(splice) -%}
  {%- set scd = dbt if dbt.scd_quote else fabricscd -%}
  {%- set id, parts = splice.meta.scd_id, [] -%}
  {%- for part in splice.key -%}
    {%- do parts.append({'sql': part.expression or part.alias, 'type': part.type}) -%}
  {%- endfor -%}
  {%- do parts.append({'sql': scd.scd_time_sql(splice.probe.now), 'type': scd.scd_type('datetime2', none, 6)}) -%}
update {{ splice.stage }} set {{ id.alias }} = {{ scd.scd_id_sql(parts, splice.meta.valid_from.alias) }}
where dbt_change_type not in ('update', 'delete', 'none')
    and {{ scd.scd_history_id_sql(splice.history, id.alias) }}
        in (select {{ scd.scd_history_id_sql(splice.history, id.prior) }} from {{ splice.history.table }})
  {{- scd.scd_end_sql(splice.history) }}
{%- endmacro %}
