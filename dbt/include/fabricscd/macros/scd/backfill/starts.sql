{# CTEs that end in `scd__timed`: the timeline, with the `scd__start` of each event. One that stays keeps its own. #}
{% macro scd_event_starts_sql(backfill) -%}
  {%- set scd = dbt if dbt.scd_quote else fabricscd -%}
  {%- set first = scd.scd_time_sql(backfill.settings.first_valid_from) -%}
  {%- if backfill.starts_at_once -%}
{{ scd.scd_dated_starts_sql(backfill, first) }}
  {%- else -%}
{{ scd.scd_clocked_starts_sql(backfill, first) }}
  {%- endif -%}
{%- endmacro %}


{# A backdated start belongs to whichever version is the first, so it moves when an earlier one comes or goes. #}
{% macro scd_dated_starts_sql(backfill, first) -%}
  {%- set backdated = 'case when ' ~ first ~ ' < scd__date then ' ~ first ~ ' else scd__date end' -%}
-- An event falls at its delivery's time, but a key's very first version may be backdated.
scd__timed as (
    select *,
        case
            when scd__event is null then null
  {%- if backfill.probe.exists %}
            when scd__event = 'new' and scd__floor is null
                and (scd__rejudged = 1 or scd__kind = 'delivery' and scd__after_news > scd__amended) then coalesce(
                    min(case when scd__matched = 1 and scd__from < scd__date then scd__from end)
                        over ({{ backfill.by_key }}),
                    {{ backdated }}
                )
            when scd__rejudged = 1 or scd__from < scd__date and scd__from <= max(
                case when scd__event is not null and scd__rejudged = 1 then scd__date end
            ) {{ backfill.running }} then scd__date
            else scd__from
  {%- else %}
            when scd__event = 'new' then {{ backdated }}
            else scd__date
  {%- endif %}
        end as scd__start
    from scd__judged
)
{%- endmacro %}


{#
  Under extracts with `updated_at`, an event falls at its own time if that is believed and after the event before,
  else at its extract's date, and always at least `scd__gap` microseconds later. With the gaps so far subtracted,
  that is a running maximum. Whether the own time is late enough is plain unless it lies between earlier own times
  and earlier dates, and then it goes as it did for the event before.
#}
{% macro scd_clocked_starts_sql(backfill, first) -%}
  {%- set scd = dbt if dbt.scd_quote else fabricscd -%}
  {%- set in_order = backfill.by_key ~ ', scd__is_event order by scd__row' -%}
  {%- set running = in_order ~ ' rows unbounded preceding' -%}
  {%- set before = in_order ~ ' rows between unbounded preceding and 1 preceding' -%}
  {%- set clocked = 'case when scd__number > 1 and scd__date > scd__own then scd__date'
    ~ ' else coalesce(scd__own, scd__date) end' -%}
-- An event falls at its `updated_at` if that is believed and late enough, else at its extract's date, else when it can.
scd__gapped as (
    select *, row_number() over ({{ in_order }}) as scd__number,
        lag(case when scd__final_state <> 'live' and scd__marker is null then 0 else 1 end)
            over ({{ in_order }}) as scd__gap,
        case
            when scd__rejudged = 0 then scd__from
            when scd__event = 'new' and scd__floor is null and {{ first }} is not null then {{ first }}
            when scd__was_event = 1 and (scd__amended = 1 or scd__rules <> '{{ backfill.rules }}') then scd__from
            when scd__kind <> 'delivery' or scd__final_updated < scd__floor then null
            when {{ scd.scd_within_a_day_sql('scd__final_updated', 'scd__date') }} then scd__final_updated
        end as scd__own
    from (select *, case when scd__event is null then 0 else 1 end as scd__is_event from scd__judged) as marked
),
scd__options as (
    select *, {{ scd.scd_ticks_sql('coalesce(scd__own, scd__date)') }} - scd__gaps as scd__by_own,
        {{ scd.scd_ticks_sql(clocked) }} - scd__gaps as scd__by_clock
    from (select *, sum(coalesce(scd__gap, 0)) over ({{ running }}) as scd__gaps from scd__gapped) as spaced
),
scd__chosen as (
    select *,
        case
            when scd__number = 1 then 1
            when scd__own is null then 0
            when scd__by_own >= max(scd__by_clock) over ({{ before }}) then 1
            when scd__by_own < max(scd__by_own) over ({{ before }}) then 0
        end as scd__takes_own
    from scd__options
),
scd__ticked as (
    select *, scd__gaps + max(case when scd__took_own = 1 then scd__by_own else scd__by_clock end) over ({{ running }})
        as scd__ticks
    from (
        select *, max(2 * scd__number + scd__takes_own) over ({{ running }}) % 2 as scd__took_own
        from scd__chosen
    ) as chosen
),
scd__timed as (
    select *, case when scd__is_event = 1 then {{ scd.scd_from_ticks_sql('scd__ticks') }} end as scd__start
    from scd__ticked
)
{%- endmacro %}
