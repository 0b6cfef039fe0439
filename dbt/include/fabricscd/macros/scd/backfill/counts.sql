{# Queries that count what a backfill would do. #}

{# The checks on its work tables. If it `rechecks`, another run since the first of them was filled is a conflict. #}
{% macro scd_backfill_checks(backfill, rechecks) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set tables, staged = backfill.tables, {} %}
  {% for event in ('new', 'changed', 'returned', 'overwritten') %}
    {% do staged.update({event: scd.scd_count_where_sql("scd__event = '" ~ event ~ "'")}) %}
  {% endfor %}
  {% do staged.update({
    'restated': scd.scd_count_where_sql("scd__event in ('restated', 'removed')"), 'writes': 'count_big(*)',
    'inserts': scd.scd_count_where_sql("scd__action = 'insert'") ~ ' - '
    ~ scd.scd_count_where_sql("scd__action = 'delete'"),
  }) %}
  {% set delivered = {
    'delivered': 'count_big(*)', 'faults': 'count_big(scd__fault)',
    'undated': scd.scd_count_where_sql("scd__note = 'undated'"),
    'read_run': 'max(scd__last_run)',
  } %}
  {% set is_new = 'scd__event is not null and scd__is_new = 1' %}
  {% set events = {
    'timeline_faults': 'count_big(scd__fault)', 'entries': scd.scd_count_where_sql('scd__adds + scd__ends > 0'),
    'deleted': scd.scd_count_where_sql("scd__event = 'deleted' and scd__is_new = 1"),
    'unbelieved': scd.scd_count_where_sql(is_new ~ ' and not '
      ~ scd.scd_within_a_day_sql('scd__final_updated', 'scd__at')),
  } %}
  {% do delivered.update({'superseded': 'coalesce(max(scd__superseded), 0)'}) if backfill.extract_version %}
  {% do events.update({'changing': scd.scd_count_where_sql("scd__event = 'changed' and scd__is_new = 1")})
    if backfill.settings.max_change_ratio is not none %}
  {% do events.update({'filled': scd.scd_count_where_sql('scd__is_filled = 1')}) if backfill.gained %}
  {% set expected = {'read_run': 'sign(@scd__delivered) * @scd__journal_run'} if rechecks else {} %}
  {{ return([
    scd.scd_check('Count the staged rows.', backfill.stage, staged, {'latest': scd.scd_latest_staged_sql(backfill)}),
    scd.scd_check('Count the delivered rows.', tables.delivered, delivered, expected=expected),
    scd.scd_check('Count the events.', tables.timeline, events),
    scd.scd_extract_verdicts_check(backfill) if backfill.extract else scd.scd_log_verdicts_check(backfill),
  ]) }}
{% endmacro %}


{#
  What became of the rows or the extracts that were delivered, for the `verdicts` and those that both have. `unknown`
  counts ignored rows of keys that are not known, and `remembered` what only the journal gains.
#}
{% macro scd_verdict_counts(verdicts) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set counts = {
    'applied': scd.scd_count_where_sql("scd__verdict in ('new', 'late', 'corrected')"),
    'pruned': scd.scd_count_where_sql("scd__verdict in ('pruned', 'unknown')"),
  } %}
  {% for verdict in ['late', 'corrected'] + verdicts %}
    {% do counts.update({verdict: scd.scd_count_where_sql("scd__verdict = '" ~ verdict ~ "'")}) %}
  {% endfor %}
  {{ return(counts) }}
{% endmacro %}


{% macro scd_log_verdicts_check(backfill) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set counts, settings = scd.scd_verdict_counts(['unknown', 'outranked']), backfill.settings %}
  {% set is_new = "scd__origin = 'new' and " %}
  {% for name, condition in {
    'remembered': 'scd__adds_row + scd__ends_row > 0',
    'deferred': settings.deleted_when and is_new ~ 'scd__clock is not null',
    'hiding': settings.deleted_when and 'scd__hides = 1',
    'retimed': backfill.sequence_by and 'scd__adds_row = 1 and scd__time > scd__at',
    'log_faults': backfill.sequence_by and 'scd__fault is not null',
    'completed': backfill.partial and is_new ~ 'scd__is_completed = 1',
    'truncates': settings.truncated_when and "scd__state = 'truncate'",
  }.items() if condition %}
    {% do counts.update({name: scd.scd_count_where_sql(condition)}) %}
  {% endfor %}
  {% do counts.update(
    {'known': '(select count_big(*) from ' ~ backfill.tables.delivered ~ ') - count_big(scd__verdict)'}
  ) %}
  {{ return(scd.scd_check('Count the verdicts.', backfill.tables.log, counts)) }}
{% endmacro %}


{% macro scd_extract_verdicts_check(backfill) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set counts = dict(
    scd.scd_verdict_counts(['partial']), known=scd.scd_count_where_sql("scd__verdict in ('known', 'filled')"),
    unknown="coalesce(sum(case when scd__verdict = 'pruned' then scd__strangers end), 0)",
    fewest_rows='min(case when scd__replaces = 1 then scd__rows end)', dropping='count_big(scd__dropped)',
    remembered=scd.scd_count_where_sql('scd__is_higher = 1') if backfill.extract_version else 0,
  ) %}
  {% for date in scd.scd_replaced_dates() %}
    {% do counts.update(
      {'replaced_' ~ loop.index: scd.scd_count_where_sql('scd__rows > 0 and ' ~ scd.scd_is_any_date_sql([date]))}
    ) %}
  {% endfor %}
  {% set first_partial = "cast(min(case when scd__verdict = 'partial' then scd__at end) as varchar(40))" %}
  {{ return(scd.scd_check('Count the verdicts.', backfill.tables.extracts, counts, {'first_partial': first_partial})) }}
{% endmacro %}


{# The first extract whose correction drops too many rows. #}
{% macro scd_dropping_extract_sql(backfill) -%}
  {%- set scd = dbt if dbt.scd_quote else fabricscd -%}
select top 1 cast(scd__at as varchar(40)) as dated, scd__dropped as dropped, scd__held as held
from {{ backfill.tables.extracts }}
where scd__dropped is not null
order by scd__at{{ scd.scd_end_sql(backfill.history) }}
{%- endmacro %}


{#
  For each extract that deletes or changes keys: how many, how many were live before it, and how many rows it has, or
  else leaves. The live keys are those of the history, with the timeline's events in place of the versions that it
  replaces.
#}
{% macro scd_extract_effects_sql(backfill) -%}
  {%- set scd = dbt if dbt.scd_quote else fabricscd -%}
  {%- set versions = scd.scd_history_versions_sql(backfill.history, [], [], false, scd.scd_time_sql(none)) -%}
  {%- set replaced = backfill.tables.timeline ~ " where scd__kind in ('version', 'extra') and scd__state = 'live'" -%}
select cast(scd__at as varchar(40)) as dated, deleted, changed, live_after - gain as live,
    coalesce(nullif(delivered, 0), live_after) as keys_left
from (
    select *, sum(gain) over (order by scd__at rows unbounded preceding) as live_after
    from (
        select scd__at, sum(gain) as gain, sum(deleted) as deleted, sum(changed) as changed
        from (
            select scd__at, case scd__event when 'deleted' then -1 when 'changed' then 0 else 1 end as gain,
                case when scd__event = 'deleted' then scd__is_new else 0 end as deleted,
                case when scd__event = 'changed' then scd__is_new else 0 end as changed
            from {{ backfill.tables.timeline }}
            where scd__event in ('new', 'returned', 'deleted', 'changed')
            union all
            select scd__from, -1, 0, 0 from {{ replaced }}
            union all
            select scd__to, 1, 0, 0 from {{ replaced }} and scd__to is not null
            union all
            select scd__from, 1, 0, 0 from {{ versions }} as versions where scd__deleted = 0
            union all
            select scd__to, -1, 0, 0 from {{ versions }} as versions where scd__deleted = 0 and scd__to is not null
        ) as steps
        group by scd__at
    ) as dates
) as running
left join (
    select scd__at as delivered_at, sum(scd__rows) as delivered from {{ backfill.tables.extracts }} group by scd__at
) as sizes on delivered_at = scd__at
where deleted + changed > 0
order by scd__at{{ scd.scd_end_sql(backfill.history) }}
{%- endmacro %}


{# How many live keys a change log would leave deleted, and how many it would give a new version. #}
{% macro scd_log_effects_sql(backfill) -%}
  {%- set scd = dbt if dbt.scd_quote else fabricscd -%}
select count_big(case when entries = exits then 1 end) as deleted,
    count_big(case when changes > 0 then 1 end) as changed
from (
    select count(case when scd__event in ('new', 'returned') then 1 end) as entries,
        count(case when scd__event = 'deleted' then 1 end) as exits,
        count(case when scd__event = 'changed' and scd__is_new = 1 then 1 end) as changes
    from {{ backfill.tables.timeline }}
    group by {{ backfill.key_aliases | join(', ') }}
    having count(case when scd__kind = 'version' and scd__state = 'live' and scd__to is null then 1 end) > 0
) as live_keys{{ scd.scd_end_sql(backfill.history) }}
{%- endmacro %}
