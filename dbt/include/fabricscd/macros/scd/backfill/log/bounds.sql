{#
  `scd__both`: the delivered rows, and what is known of their keys. Unless rows bear on one another, that runs from the
  time before the first to `scd__next_time`, the one after the last. A new truncate bears on every key.
#}
{% macro scd_log_bounds_sql(log) -%}
  {%- set scd = dbt if dbt.scd_quote else fabricscd -%}
  {%- set key, known = log.key_aliases | join(', '), scd.scd_log_entries_sql(log, ['delivery', 'row']) -%}
  {%- set is_row, is_bounded = "scd__origin <> 'derived'", not scd.scd_keeps_each_row(log) -%}
scd__reach as (
    select {{ key }}, min(scd__low) as scd__low, max(scd__high) as scd__high
    from (
        select {{ key }}, scd__at as scd__low, scd__at as scd__high
        from {{ log.tables.delivered }} where scd__state <> 'truncate'
  {%- if log.settings.truncated_when %}
        union all
        select {{ key }}, scd__low, scd__high
        from {{ known }} as known
        cross join (
            select min(scd__updated) as scd__low, max(scd__updated) as scd__high
            from scd__truncates where scd__is_new = 1 having count(*) > 0
        ) as truncates
  {%- endif %}
    ) as times
    group by {{ key }}
),
scd__bounds as (
    select known.{{ log.key_aliases | join(', known.') }},
        max(case when {{ is_row }} then scd__at end) as scd__known_until,
        max(case when scd__at < scd__pruned then scd__at end) as scd__kept_at,
  {%- if is_bounded %}
        max(case when {{ is_row }} and scd__at < scd__low then scd__at end) as scd__time_before,
        min(case when {{ is_row }} and scd__at > scd__high then scd__at end) as scd__next_time,
  {%- else %}
        {{ scd.scd_time_sql(none) }} as scd__next_time,
  {%- endif %}
        1 as scd__is_reached
    from {{ known }} as known
    join scd__reach as reach on {{ scd.scd_all_match_sql(log.key, 'known', 'reach') }}
    {{ scd.scd_pruned_join_sql(log) }}
    group by known.{{ log.key_aliases | join(', known.') }}
),
-- A row that is older than what a prune kept is ignored.
scd__both as (
    select said.*, scd__known_until, scd__next_time,
        case when scd__origin = 'new' and scd__at < scd__pruned and (scd__kept_at is null or scd__at < scd__kept_at)
            then case when scd__is_reached = 1 then 'pruned' else 'unknown' end end as scd__too_old
    from (
        select * from {{ known }} as known
        union all
        select * from {{ scd.scd_new_rows_sql(log) }} as delivered where scd__state <> 'truncate'
    ) as said
    left join scd__bounds as bounds on {{ scd.scd_all_match_sql(log.key, 'said', 'bounds') }}
    {{ scd.scd_pruned_join_sql(log) }}
    where scd__origin = 'new' or scd__is_reached = 1
  {%- if is_bounded %}
        and (scd__time_before is null or scd__at >= scd__time_before)
            and (scd__next_time is null or scd__at < scd__next_time)
  {%- endif %}
)
{%- endmacro %}
