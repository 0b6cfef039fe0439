{#
  CTEs that put each key's `rows` in order, and end in `scd__ranked`, which gives each
    scd__place  its number in that order
    scd__time   when it counts
    scd__wins   1 if it gives its key's delivery of `scd__date`
    scd__clock  for a deferred delete, the clock of the run that brought it
    scd__hides  1 for a new delete that leaves nothing of a row of its own time
#}
{% macro scd_log_order_sql(log, rows) -%}
  {%- set scd = dbt if dbt.scd_quote else fabricscd -%}
  {%- set kind = "case when scd__origin = 'stored' then 0 when scd__origin = 'truncate' then 1
                when scd__state in ('live', 'whole') then 2 else 3 end" -%}
  {%- set ties_sql = scd.scd_deferring_ties_sql if log.settings.deleted_when else scd.scd_ties_sql -%}
  {%- if scd.scd_has_ties(log) or log.partial -%}
-- Put each key's rows in order. Where nothing else tells, a truncate comes first and a delete last.
scd__placed as (
    select *,
        row_number() over (
            {{ log.by_part }}
            order by {{ scd.scd_row_order(log) | join(', ') }}, {{ kind }},
                case when scd__origin = 'direct' then 1 else 0 end, scd__entry
        ) as scd__place
        {{- ', scd__at as scd__time' if not log.sequence_by }}
    from {{ rows }}
),
{{ scd.scd_sequenced_sql(log) ~ ',\n' if log.sequence_by -}}
{{ ties_sql(log, 'scd__sequenced' if log.sequence_by else 'scd__placed') }}
  {%- else -%}
scd__ranked as (
    select *, scd__at as scd__time, scd__counts as scd__wins, {{ scd.scd_undeferred_sql('scd__at') }} from {{ rows }}
)
  {%- endif -%}
{%- endmacro %}


{% macro scd_undeferred_sql(time) -%}
  {%- set scd = dbt if dbt.scd_quote else fabricscd -%}
{{ time }} as scd__date, {{ scd.scd_time_sql(none) }} as scd__clock, 0 as scd__hides
{%- endmacro %}


{#
  `scd__sequenced`. A row whose time runs backwards takes that of the row before. Rows that were loaded without
  `sequence_by` do not move one another.
#}
{% macro scd_sequenced_sql(log) -%}
  {%- set running = 'over (' ~ log.by_part ~ ' order by scd__place rows unbounded preceding)' -%}
  {%- set is_older = "scd__origin = 'direct' or scd__state = 'whole'" -%}
  {%- set time = 'case when scd__floor > scd__updated then scd__floor else scd__updated end'
    if log.settings.truncated_when else 'scd__updated' -%}
scd__sequenced as (
    select *, case when scd__counts = 0 then scd__at when scd__latest > scd__updated then scd__latest
        else scd__updated end as scd__time
    from (
        select *,
            case when {{ is_older }} then max(case when {{ is_older }} then null else {{ time }} end) {{ running }}
                else max({{ time }}) {{ running }} end as scd__latest
        from scd__placed
    ) as run_through
)
{%- endmacro %}


{% macro scd_backwards_sql() -%}
  {%- set scd = dbt if dbt.scd_quote else fabricscd -%}
case when not {{ scd.scd_within_a_day_sql('scd__time', 'scd__updated') }} then 'backwards' end
{%- endmacro %}


{# Of the rows of one time, the last wins. #}
{% macro scd_ties_sql(log, rows) -%}
  {%- set scd = dbt if dbt.scd_quote else fabricscd -%}
scd__ranked as (
    select *, case when scd__place = max(scd__place) over ({{ log.by_part }}, scd__time) then scd__counts else 0 end
        as scd__wins, {{ scd.scd_undeferred_sql('scd__time') }}
    from {{ rows }}
)
{%- endmacro %}


{#
  The same with deletes. One that comes after a row of its time that an earlier run recorded is deferred: the row wins
  that time, and the delete wins the clock, unless the key's next row is sooner.
#}
{% macro scd_deferring_ties_sql(log, rows) -%}
  {%- set tie = 'over (' ~ log.by_part ~ ', scd__time)' -%}
  {%- set clock = "case when scd__state = 'deferred' then scd__from
                when scd__origin = 'new' and scd__was_recorded = 1 and scd__place > scd__last_row
                  then " ~ log.clock ~ ' end' -%}
scd__tied as (
    select *, max(scd__place) {{ tie }} as scd__last,
        max(case when scd__state in ('live', 'whole') then scd__place end) {{ tie }} as scd__last_row,
        max(case when scd__origin = 'truncate' then scd__place else 0 end) {{ tie }} as scd__last_truncate,
        scd__counts * max(case when scd__origin <> 'new' or scd__fate = 'replaces'
            then 2 * scd__place + case when scd__state = 'flagged' then 0 else 1 end end) {{ tie }} % 2
                as scd__was_recorded,
        coalesce(lead(scd__time) over ({{ log.by_part }} order by scd__time, scd__place), scd__next_time) as scd__next
    from {{ rows }}
),
scd__deferred as (
    select *, case when scd__deferral <= scd__time then dateadd(microsecond, 1, scd__time) else scd__deferral end
        as scd__ends_at
    from (
        select *, {{ clock }} as scd__clock,
            min(case when scd__counts = 1 and scd__place > scd__last_row and scd__last_row > scd__last_truncate
                then {{ clock }} end) {{ tie }} as scd__deferral
        from scd__tied
    ) as clocked
),
scd__ranked as (
    select *, case when scd__place > scd__last_row then coalesce(scd__ends_at, scd__time)
        else scd__time end as scd__date,
        case
            when scd__ends_at is not null and scd__place = scd__last_row then 1
            when scd__place < scd__last or scd__next <= scd__ends_at then 0
            else scd__counts
        end as scd__wins,
        case when scd__origin = 'new' and scd__place = scd__last and scd__last_row < scd__last and scd__ends_at is null
            then scd__counts else 0 end as scd__hides
    from scd__deferred
)
{%- endmacro %}
