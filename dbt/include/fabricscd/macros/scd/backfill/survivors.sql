{# Which stored version each wanted one is, so that it keeps its id. #}

{#
  `scd__paired`: the wanted and the stored versions, in groups of at most one of each. A version survives as the first
  wanted one with its content that overlaps it, and failing that as the one with its start. A column that it may
  yet have filled in is not its content.
#}
{% macro scd_surviving_versions_sql(backfill) -%}
  {%- set scd = dbt if dbt.scd_quote else fabricscd -%}
  {%- set alike = 'over (' ~ backfill.by_key ~ ', scd__content order by scd__from, scd__is_wanted)' -%}
  {%- set content = backfill.tracked | rejectattr('name', 'in', backfill.gained | map(attribute='name') | list)
    | list -%}
-- Pair each wanted version with the stored one that it continues.
scd__both as (
    select *, concat(scd__deleted, {{ scd.scd_hash_or_blank_sql(content) }}) as scd__content,
        {{ scd.scd_hash_or_blank_sql(backfill.columns | reject('in', backfill.overwritten) | list) }} as scd__values,
        {{ scd.scd_hash_or_blank_sql(backfill.overwritten) }} as scd__overwrites
    from (
        select *, 1 as scd__is_wanted, {{ scd.scd_null_sql(backfill.meta.scd_id.type) }} as scd__id from scd__wanted
        union all
        select {{ backfill.listed }}, case when scd__state = 'marker' then 1 else 0 end,
            scd__from, scd__to, scd__recorded,
            'removed', null, 0, scd__id
        from {{ backfill.tables.timeline }} where scd__kind = 'version'
    ) as stacked
),
scd__linked as (
    select *,
        case when lag(scd__is_wanted) {{ alike }} <> scd__is_wanted
            and lag(coalesce(scd__to, {{ scd.scd_history_forever_sql() }})) {{ alike }} > scd__from then 1
                else 0 end as scd__overlaps
    from scd__both
),
scd__paired as (
    select *,
        case when scd__overlaps > lag(scd__overlaps) {{ alike }} then lag(scd__from) {{ alike }} else scd__from end
            as scd__pair_from,
        case when scd__overlaps > lag(scd__overlaps) {{ alike }} or scd__overlaps < lead(scd__overlaps) {{ alike }}
            then scd__content else cast(scd__deleted as varchar(1)) end as scd__pair
    from scd__linked
)
{%- endmacro %}


{#
  `scd__identified`: both kinds of version with the history's columns, and the extra open ones as they are and as they
  end. A version keeps its `dbt_updated_at` with its start, and with its values if that comes from them. `scd__event`
  says what becomes of each.
#}
{% macro scd_identified_versions_sql(backfill) -%}
  {%- set scd = dbt if dbt.scd_quote else fabricscd -%}
  {%- set pair = 'over (' ~ backfill.by_key ~ ', scd__pair, scd__pair_from order by scd__is_wanted)' -%}
  {%- set id -%}
case when scd__is_wanted = 0 then scd__id when scd__was_from is not null then scd__was_id
            else {{ scd.scd_free_id_sql(backfill.history, scd.scd_hash_parts(backfill.key), 'scd__from') }} end
  {%- endset -%}
  {%- set is_same = 'scd__was_from = scd__from and scd__was_values = scd__values' -%}
  {%- set same_end = '(scd__was_to = scd__to or scd__was_to is null and scd__to is null)' -%}
  {%- set updated = 'case when ' ~ ('scd__was_from = scd__from' if backfill.starts_at_once else is_same)
    ~ (' and ' ~ same_end if scd.scd_keeps_time_of_delete(backfill) else '')
    ~ '\n            then scd__was_updated else scd__updated end' -%}
scd__identified as (
    select {{ backfill.listed }}, scd__is_wanted, scd__from,
        case
            when scd__was_from is null then scd__event
            when not ({{ is_same }}) or scd__was_to is not null then 'restated'
            when scd__was_overwrites <> scd__overwrites then 'overwritten'
            else scd__ending
        end as scd__event,
        {{ scd.scd_staged_meta_sql(backfill, id, updated) }}
    from (
        select *
  {%- for name in ('id', 'from', 'to', 'updated', 'values', 'overwrites') %},
            lag(scd__{{ name }}) {{ pair }} as scd__was_{{ name }}
  {%- endfor %}
        from scd__paired
    ) as matched
    union all
    select {{ backfill.listed }}, scd__is_wanted, scd__from, 'extra',
        {{ scd.scd_staged_meta_sql(backfill, 'scd__id', 'scd__recorded') }}
    from (
        select {{ backfill.listed }}, scd__is_wanted, scd__from, scd__id, scd__recorded,
            case when scd__is_wanted = 1 then scd__start end as scd__to,
            case when scd__state = 'marker' then 1 else 0 end as scd__deleted
        from {{ backfill.tables.timeline }}
        cross join (select 0 as scd__is_wanted union all select 1) as kinds
        where scd__kind = 'extra'
    ) as extras
)
{%- endmacro %}
