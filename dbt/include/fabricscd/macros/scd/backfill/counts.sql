{# Queries that count what a backfill would do. #}

{# One row: the tally of the staged rows, and what became of the rows or extracts that were delivered. #}
{% macro scd_backfill_summary_sql(splice) -%}
  {%- set scd = dbt if dbt.scd_quote else fabricscd -%}
select *
from {{ scd.scd_checks_sql([scd.scd_tally(splice)]) }}
cross join (
    select count_big(case when scd__event in ('restated', 'removed') then 1 end) as restated,
        count_big(case when scd__event = 'removed' then 1 end) as removed,
        count_big(case when scd__event = 'twin' then 1 end) as closed_twins
    from {{ splice.stage }}
) as restatements
cross join (
    select count_big(scd__fault) as timeline_faults,
        count_big(case when {{ scd.scd_is_remembered_sql(splice) }} then 1 end) as remembered,
        count_big(case when scd__event = 'deleted' and scd__changed = 1 then 1 end) as deletions,
        count_big(case when scd__event is not null and scd__changed = 1
            and not {{ scd.scd_within_a_day_sql('scd__updated', 'scd__at') }} then 1 end) as unbelieved_events
    from {{ splice.tables.timeline }}
) as events
cross join (
    select count_big({{ 'distinct ' if splice.extract }}scd__at) as pruned
    from {{ splice.tables.rows }}
    where scd__at < {{ scd.scd_time_sql(splice.journal.pruned_before) }}
) as ignored
cross join (
    select count_big(case when scd__verdict in ('new', 'late', 'corrected') then 1 end) as applied,
  {%- for verdict in ('late', 'corrected', 'known', 'partial') %}
        count_big(case when scd__verdict = '{{ verdict }}' then 1 end) as "{{ verdict }}",
  {%- endfor %}
        cast(min(case when scd__verdict = 'partial' then scd__at end) as varchar(40)) as first_partial
    from {{ splice.tables.extracts if splice.extract else splice.tables.timeline }}
) as verdicts{{ scd.scd_end_sql(splice.history) }}
{%- endmacro %}


{#
  For each extract that deletes keys: how many, how many were live before it, and how many it brings.
  The live keys are those of the history, with the timeline's events in place of the versions that it replaces.
#}
{% macro scd_extract_deletions_sql(splice) -%}
  {%- set scd = dbt if dbt.scd_quote else fabricscd -%}
  {%- set versions = scd.scd_history_versions_sql(splice.history, [], [], false, scd.scd_time_sql(none)) -%}
select cast(scd__at as varchar(40)) as dated, deleted, gain + deleted as arrived, live_after - gain as live
from (
    select *, sum(gain) over (order by scd__at rows unbounded preceding) as live_after
    from (
        select scd__at, sum(gain) as gain, sum(deleted) as deleted
        from (
            select scd__at, case when scd__event = 'deleted' then -1 else 1 end as gain,
                case when scd__event = 'deleted' then scd__changed else 0 end as deleted
            from {{ splice.tables.timeline }}
            where scd__event in ('new', 'returned', 'deleted')
            union all
            select scd__from, -1, 0 from {{ splice.tables.timeline }} where scd__origin = 'version'
            union all
            select scd__to, 1, 0 from {{ splice.tables.timeline }}
            where scd__origin = 'version' and scd__to is not null and (scd__last_to is null or scd__to <> scd__last_to)
            union all
            select scd__from, 1, 0 from {{ versions }} as versions where scd__deleted = 0
            union all
            select scd__to, -1, 0 from {{ versions }} as versions where scd__deleted = 0 and scd__to is not null
        ) as steps
        group by scd__at
    ) as dates
) as running
where deleted > 0
order by scd__at{{ scd.scd_end_sql(splice.history) }}
{%- endmacro %}


{# How many live keys a change log would leave deleted. #}
{% macro scd_log_deletions_sql(splice) -%}
select count_big(*) as deleted
from (
    select {{ splice.key_aliases | join(', ') }}
    from {{ splice.tables.timeline }}
    group by {{ splice.key_aliases | join(', ') }}
    having count(case when scd__origin = 'version' and scd__to is null then 1 end) > 0
        and count(case when scd__event in ('new', 'returned') then 1 end)
            = count(case when scd__event = 'deleted' then 1 end)
) as gone{{ (dbt if dbt.scd_quote else fabricscd).scd_end_sql(splice.history) }}
{%- endmacro %}
