{#
  The work table `timeline`: for each key that has news, its deliveries, stored versions and gaps, in order of
  `scd__row`.
    scd__event     new, changed, returned or deleted; kept, for a marker or gap with no version before it; or NULL
    scd__start     when that event falls. For an extra open version, when it ends
    scd__marker    for a delete: `copy` if a marker copies the version before, and `stored` if the stored marker stays
    scd__borrows   1 if it starts a version with the values of a stored one that another delivery started
    scd__ends      1 if its entry in the journal ends; `scd__adds`, if it gets one, with `scd__new_from`
#}
{% macro scd_timeline_table_sql(backfill) -%}
  {%- set scd = dbt if dbt.scd_quote else fabricscd -%}
  {%- set ctes = [
    scd.scd_extract_deliveries_sql(backfill) if backfill.extract else scd.scd_log_deliveries_sql(backfill),
    scd.scd_amended_rows_sql(backfill) if backfill.probe.exists else scd.scd_first_rows_sql(backfill),
    scd.scd_stale_rows_sql(backfill) if scd.scd_ignores_stale_rows(backfill)
    else 'scd__aged as (select *, 0 as scd__stale from scd__read)',
    scd.scd_events_sql(backfill),
    scd.scd_event_starts_sql(backfill),
    scd.scd_remembering_sql(backfill),
  ] -%}
  {%- set given = scd.scd_adopting(backfill) -%}
  {%- set is_redone = 'scd__moved = 1' ~ (
    ' or scd__entry is not null and (scd__filled is not null or ' ~ given.untracked ~ ' <> scd__untracked)'
    if backfill.gained else ''
  ) -%}
  {%- set columns -%}
    {%- for alias in backfill.aliases %}{{ scd.scd_named_sql(given.get(alias, alias), alias) }}, {% endfor -%}
scd__row, cast(scd__kind as varchar(8)) as scd__kind, scd__date as scd__at, scd__updated,
    cast(scd__state as varchar(8)) as scd__state, scd__entry, cast(scd__rules as varchar(8)) as scd__rules,
    cast({{ given.untracked }} as varchar(8000)) as scd__untracked, scd__from, scd__to, scd__id, scd__recorded,
    {{ scd.scd_timeline_fault_sql(backfill) }} as scd__fault,
    scd__event, {{ scd.scd_start_or_extras_end_sql(backfill) }} as scd__start, scd__marker,
    cast(scd__final_state as varchar(8)) as scd__final_state, scd__final_updated,
    case when scd__marker = 'stored' then scd__holder else scd__final_source end as scd__source,
    {{ scd.scd_overwriter_sql(backfill) }} as scd__overwriter,
    {%- if backfill.gained %}
    scd__filler, {{ scd.scd_is_filled_sql(backfill) }} as scd__is_filled,
    {%- endif %}
    {%- for column in scd.scd_held_columns(backfill).values() %}
    {{ column.alias }},
    {%- endfor %}
    {%- if not backfill.extract %}
    scd__tag,
    {%- endif %}
    scd__amended * (1 - scd__matched) as scd__borrows, 1 - scd__was_event as scd__is_new, scd__new_from,
    case when scd__entry is not null and (scd__stands = 0 or {{ is_redone }}) then 1 else 0 end as scd__ends,
    case when scd__kind = 'delivery' and scd__stands = 1
        and ({{ is_redone }} or scd__entry is null and scd__repeats = 0) then 1 else 0 end as scd__adds
  {%- endset -%}
{{ scd.scd_work_table_sql(backfill, 'timeline', ctes, columns, 'scd__remembered') }}
{%- endmacro %}


{# `scd__judged`: what each row means for its key. Those that are `scd__used` follow one another. #}
{% macro scd_events_sql(backfill) -%}
  {%- set steps = 'over (' ~ backfill.by_key ~ ', scd__used order by scd__row' -%}
  {%- set compared = 'scd__final_' ~ ('updated' if backfill.strategy == 'timestamp' else 'tracked') -%}
  {%- set keeps_marker = 'scd__rejudged = 0 and scd__stored = 2' -%}
-- Decide what happened to each key.
scd__judged as (
    select *,
        cast(case
            when scd__used = 0 then null
            when scd__final_state <> 'live' then
                case when lag(scd__final_state) {{ steps }}) = 'live' then 'deleted'
                    when scd__rejudged = 0 then 'kept' end
            when count(case when scd__final_state = 'live' or {{ keeps_marker }} then 1 end)
                {{ steps }} rows unbounded preceding) = 1 then 'new'
            when lag(scd__final_state) {{ steps }}) <> 'live' then 'returned'
            when scd__rejudged = 0 or scd__forced = 1 or {{ compared }} <> lag({{ compared }}) {{ steps }})
                then 'changed'
        end as varchar(8)) as scd__event,
        cast(case
            when scd__final_state = 'live' then null
            when scd__was_event + scd__amended > 0 then
                case when scd__stored <> 2 then null when scd__rejudged = 0 then 'stored' else 'copy' end
  {%- if backfill.hard_deletes == 'new_record' %}
            else 'copy'
  {%- endif %}
        end as varchar(6)) as scd__marker
    from (
        select *, scd__counts * case when scd__rejudged = 1 then 1 - scd__stale else scd__was_event end as scd__used
        from scd__aged
    ) as chosen
)
{%- endmacro %}


{# Only in extracts can a later delivery have an earlier `updated_at`. #}
{% macro scd_ignores_stale_rows(backfill) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {{ return(scd.scd_compares_times(backfill) and not backfill.starts_at_once) }}
{% endmacro %}


{#
  `scd__aged`. A row is stale if one before it has a later time. That starts anew after a time that was not believed,
  after the key was missing, and at a version that stays. A row that repeats the one before is no news for any of
  that.
#}
{% macro scd_stale_rows_sql(backfill) -%}
  {%- set scd = dbt if dbt.scd_quote else fabricscd -%}
  {%- set counted = backfill.by_key ~ ', scd__counts' -%}
  {%- set said = 'concat(scd__final_state, scd__final_updated, scd__final_tracked)' -%}
-- A row that is older than an earlier extract's is stale.
scd__sifted as (
    select *, case when scd__stays = 0 and {{ said }} = lag({{ said }}) over ({{ counted }} order by scd__row)
        then 0 else 1 end as scd__tells
    from (
        select *, case when scd__forced = 1 then 1 else scd__was_event * (1 - scd__rejudged) end as scd__stays,
            case when {{ scd.scd_within_a_day_sql('scd__final_updated', 'scd__date') }}
                or scd__final_state = 'flagged' and scd__final_updated is null then 0 else 1 end as scd__resets
        from scd__read
    ) as marked
),
scd__aged as (
    select *,
        case when scd__final_updated < max(case when scd__tells = 1 then scd__final_updated end) over (
            {{ counted }}, scd__stretch order by scd__row rows unbounded preceding
        ) then 1 else 0 end as scd__stale
    from (
        select *, sum(scd__tells * scd__resets + scd__stays)
            over ({{ counted }} order by scd__row rows unbounded preceding)
            - scd__tells * scd__resets as scd__stretch
        from scd__sifted
    ) as stretched
)
{%- endmacro %}


{#
  `scd__remembered`: the start that the journal is to have for each delivery. An amended one keeps a start that no
  version has, by which later runs know it: its own date, if another has taken the one that it had.
#}
{% macro scd_remembering_sql(backfill) -%}
  {%- set scd = dbt if dbt.scd_quote else fabricscd -%}
scd__started as (
    select *,
        case when scd__event is not null then scd__start
            when scd__rejudged * scd__counts = 0 and scd__matched = 0 then scd__from
            when scd__amended = 1 then coalesce(scd__from, scd__date) end as scd__kept_from
  {%- if backfill.overwritten or backfill.gained %},
        count(scd__event) {{ backfill.running }} as scd__version
  {%- endif %}
    from scd__timed
),
scd__remembered as (
    select *, case when scd__new_from = scd__from or scd__new_from is null and scd__from is null
        then 0 else 1 end as scd__moved
        {{- scd.scd_adopted_values_sql(backfill) if backfill.gained }}
    from (
        select *,
  {%- if backfill.probe.exists and (backfill.settings.first_valid_from or not backfill.starts_at_once) %}
            case when scd__event is null and scd__state = 'live' and scd__kept_from is not null
                and count(scd__event) over ({{ backfill.by_key }}, scd__kept_from) > 0
                then scd__date else scd__kept_from end
  {%- else %}
            scd__kept_from
  {%- endif %} as scd__new_from
        from scd__started
    ) as parted
)
{%- endmacro %}


{# The row that gives a version its `overwrite` columns: its last that is not stale. #}
{% macro scd_overwriter_sql(backfill) -%}
  {%- if backfill.overwritten -%}
coalesce(max(case when scd__counts = 1 and scd__final_state = 'live' and scd__marker is null and scd__stale = 0
        then scd__row * 1000000000 + scd__final_overwriter end) over ({{ backfill.by_key }}, scd__version) % 1000000000,
        scd__holder)
  {%- else -%}
0
  {%- endif -%}
{%- endmacro %}


{# Open versions that are not the last end with the first event after that one. #}
{% macro scd_start_or_extras_end_sql(backfill) -%}
  {%- if backfill.probe.exists -%}
case when scd__kind = 'extra' then min(
        case when scd__event is not null and scd__date > scd__last_start then scd__start end
    ) over ({{ backfill.by_key }}) else scd__start end
  {%- else -%}
scd__start
  {%- endif -%}
{%- endmacro %}


{% macro scd_timeline_fault_sql(backfill) -%}
  {%- set is_row = "scd__kind = 'delivery' and scd__stands = 1 and scd__state <> 'missing'" -%}
cast(case when scd__tangled = 1 then 'tangled'
  {%- if backfill.probe.exists %}
        when scd__start < max(case when scd__event <> 'kept' then scd__start end) {{ backfill.running }} then 'tangled'
  {%- endif %}
  {%- if backfill.can_change_scope %}
        when scd__changed * scd__stands = 1
            and count(case when {{ is_row }} then 1 end) over ({{ backfill.by_key }}, scd__date) > 1 then 'duplicate'
  {%- endif %} end as varchar(9))
{%- endmacro %}
