{#
  For a change log, CTEs that end in `scd__deliveries`: the known ones and those that this run adds, each with
    scd__stood, scd__stands  1 if it counted before this run, and if it does afterwards
    scd__repeats             1 if the journal need not hold it, since the one before says the same
    scd__news                1 if it may change the history, even where that is as the deliveries left it
    scd__verdict             for the result line: new, late or corrected; or pruned or unknown, if it is ignored
#}
{% macro scd_log_deliveries_sql(backfill) -%}
  {%- set scd = dbt if dbt.scd_quote else fabricscd -%}
  {%- set delivered, delivery = scd.scd_delivered_sql(backfill) ~ ' as delivered', scd.scd_delivery_sql(backfill) -%}
  {%- if not backfill.probe.exists -%}
scd__deliveries as (
    select *, 0 as scd__stood, 1 as scd__stands, 0 as scd__repeats, 1 as scd__news, 'new' as scd__verdict
    from {{ delivered }}
)
  {%- else -%}
    {%- set order = (backfill.order_by | map(attribute='alias') | list + ['1 - scd__stood']) | join(' desc, ') -%}
    {%- set same_time, of_key = backfill.by_key ~ ', scd__at', 'over (' ~ backfill.by_key ~ ')' -%}
{{ scd.scd_known_sql(backfill, delivered) }},
{{ scd.scd_known_versions_sql(backfill) }},
scd__said as (
    select *
    from (
        select {{ delivery }}, 1 as scd__stood from scd__known
        union all
        select {{ delivery }}, 0 from {{ delivered }}
    ) as said
    {{ scd.scd_pruned_join_sql(backfill) }}
),
{{ scd.scd_compared_sql(backfill, [
  'first_value(scd__stood) over (' ~ same_time ~ ' order by ' ~ order
  ~ ' desc rows unbounded preceding) as scd__old_wins',
  'max(case when scd__stood = 1 then scd__at end) ' ~ of_key ~ ' as scd__known_until',
  'max(case when scd__stood = 1 and scd__at < scd__pruned then scd__at end) ' ~ of_key ~ ' as scd__kept_at',
]) }},
-- A row that differs replaces the known one, unless its `order_by` is lower, or it is older than what a prune kept.
scd__decided as (
    select *,
        case
            when scd__offers = 0 then null
            when scd__at < scd__pruned and (scd__kept_at is null or scd__at < scd__kept_at)
                then case when scd__known_until is null then 'unknown' else 'pruned' end
            when scd__olds = 0 then case when scd__at < scd__known_until then 'late' else 'new' end
            when scd__differs = 1 and scd__old_wins = 0 then 'corrected'
        end as scd__fate
    from scd__compared
),
scd__deliveries as (
    select {{ delivery }}, scd__stood,
        case when scd__stood = 1 then case when scd__fate = 'corrected' then 0 else 1 end
            when scd__fate in ('pruned', 'unknown') then 0 else 1 end as scd__stands,
        0 as scd__repeats, 1 as scd__news, case when scd__stood = 0 then scd__fate end as scd__verdict
    from scd__decided
    where scd__stood = 1 or scd__fate is not null
)
  {%- endif -%}
{%- endmacro %}
