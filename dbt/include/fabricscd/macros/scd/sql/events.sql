{# The rules of history. They are applied to the suspects alone, each beside the stored versions of its key. #}

{# A CTE list that ends in `scd__changes`, the rows of the staging table. `since` is the bound of a `lookback`. #}
{% macro scd_changes_sql(plan, query, since=none) -%}
  {%- set scd = dbt if dbt.scd_quote else fabricscd -%}
  {%- set way = 'lookback' if since else 'single_pass' if plan.reads_once else 'screen' -%}
  {%- set compares_times = scd.scd_compares_times(plan) -%}
{{ scd.scd_recent_rows_sql(plan, query, since) if since else scd['scd_' ~ way ~ '_sql'](plan, query) }},
{{ scd.scd_one_row_per_key_sql(plan, way == 'screen') }},
{{ scd.scd_candidates_sql(plan) }},
  {%- if compares_times %}
{{ scd.scd_time_verdicts_sql(plan) }},
  {%- endif %}
-- Decide what happened to each key, and when.
scd__events as (
    select *,
        {{ scd.scd_event_sql(plan) }} as scd__event,
        {{ scd.scd_event_time_sql(plan) }} as scd__at,
  {#- The single pass repeats a row for each open version of its key. #}
        case when scd__rows > 1{{ ' and scd__rows > scd__open' if way == 'single_pass' }}
            then 'duplicate' else scd__remark end as scd__warning
    from {{ 'scd__aged' if compares_times else 'scd__candidates\n    where scd__rank < 2' }}
),
{{ scd.scd_staged_rows_sql(plan) }}
{%- endmacro %}


{# `scd__numbered`, in which each key's first row stands for it, with a remark if anything is wrong. #}
{% macro scd_one_row_per_key_sql(plan, is_screened) -%}
  {%- set scd, key, unconverted = dbt if dbt.scd_quote else fabricscd, plan.key_aliases | join(', '), [] -%}
  {%- for column in plan.columns if column.read == column.quoted -%}
    {%- do unconverted.append(column) -%}
  {%- endfor -%}
  {%- set remarks = [
    ('uneven', is_screened and 'scd__uneven = 1'), ('cut', scd.scd_any_misfit_sql(plan, unconverted, 'alias'))
  ] -%}
-- Count each key's rows, and note a value that no longer fits its column.
scd__numbered as (
    select *,
        row_number() over (partition by {{ key }} order by scd__updated) as scd__row_number,
        count(scd__updated) over (partition by {{ key }}) as scd__rows,
        {{ scd.scd_first_note_of_sql(remarks, 'scd__note' if 'scd__note' in scd.scd_row_fields(plan)) }} as scd__remark
    from scd__read
)
{%- endmacro %}


{#
  `scd__candidates`: each suspect key with its stored versions. A deleted row takes its values from them.
  Where `scd__rank` is 1, that is the key's last version: the open one that starts last, else the last to end.
#}
{% macro scd_candidates_sql(plan) -%}
  {%- set scd = dbt if dbt.scd_quote else fabricscd -%}
  {%- set key, deciding = plan.key_aliases, scd.scd_deciding_columns(plan) -%}
  {%- set keeps_values = plan.hard_deletes == 'new_record'
    or plan.hard_deletes == 'invalidate' and plan.key | selectattr('expression') | list -%}
  {%- set is_gone = 'source_data.scd__updated is null' if plan.deletes_missing
    else 'source_data.scd__flagged = 1 and ' ~ ('scd__deleted = 0' if plan.has_markers else 'scd__from is not null') -%}
  {%- set read = plan.columns if keeps_values or plan.strategy == 'custom'
    else plan.checked + plan.overwritten + (deciding or []) -%}
  {%- set fields = ['from', 'to', 'updated', 'deleted', 'own_time'] + (['id'] if plan.shows_ids else []) -%}
-- Put each of those keys beside all its stored versions, and rank the last one first.
scd__candidates as (
    select
  {%- for alias in plan.aliases %}
    {%- if keeps_values and alias not in key %}
        case when {{ is_gone }} then snapshotted_data.{{ alias }} else source_data.{{ alias }} end as {{ alias }},
    {%- else %}
        source_data.{{ alias }},
    {%- endif %}
  {%- endfor %}
        source_data.scd__updated, scd__rows, scd__remark{{ ', scd__flagged' if plan.settings.deleted_when }},
        scd__from, scd__to, snapshotted_data.scd__updated as scd__recorded_at
        {{- ', scd__own_time' if scd.scd_has_own_time(plan) }}{{ ', scd__id' if plan.shows_ids }},
        {{ scd.scd_comparisons_sql(plan) }}{{ scd.scd_key_totals_sql(plan) }}
    from scd__numbered as source_data
    left join {{ scd.scd_stored_sql(plan, read, false, fields) }} as snapshotted_data
        on {{ scd.scd_same_key_sql(plan, 'source_data', 'snapshotted_data') }}
    where scd__row_number < 2
)
{%- endmacro %}


{# Items of a select list: 1 if the row differs from the version in its tracked, overwritten or deciding columns. #}
{% macro scd_comparisons_sql(plan) -%}
  {%- set scd = dbt if dbt.scd_quote else fabricscd -%}
  {%- set deciding = scd.scd_deciding_columns(plan) -%}
  {%- if plan.strategy == 'custom' -%}
case when snapshotted_data.scd__to is not null then 0
            when {{ scd.scd_enclose(plan.history.row_changed) }} then 1 else 0 end as scd__changed,
        {% endif -%}
  {%- for name, are_same in [
    ('changed', plan.strategy == 'check' and scd.scd_all_same_sql(plan.checked, 'source_data', 'snapshotted_data')),
    ('amended', plan.overwritten and scd.scd_all_same_sql(plan.overwritten, 'source_data', 'snapshotted_data')),
    ('values_differ', deciding is not none and scd.scd_values_agree_sql(plan, deciding)),
  ] if are_same -%}
case when {{ are_same }} then 0 else 1 end as scd__{{ name }},
        {% endfor -%}
{%- endmacro %}


{# Items of a select list about all the versions of a key. #}
{% macro scd_key_totals_sql(plan) -%}
  {%- set scd = dbt if dbt.scd_quote else fabricscd -%}
  {%- set by_key = 'partition by source_data.' ~ plan.key_aliases | join(', source_data.') -%}
count(case when scd__to is null then scd__from end) over ({{ by_key }}) as scd__open,
  {%- if plan.has_markers %}
        count(case when {{ scd.scd_is_live_sql(plan) }} then 1 end) over ({{ by_key }}) as scd__live,
  {%- endif %}
        sum(case when scd__from is null then 0 else {{ scd.scd_version_checksum_sql(plan) }} end)
            over ({{ by_key }}) as scd__checksum,
        row_number() over (
            {{ by_key }}
            order by case when scd__to is null then 0 else 1 end, scd__to desc, scd__from desc,
                {{ 'scd__deleted, ' if plan.has_markers }}snapshotted_data.scd__updated desc
        ) as scd__rank
{%- endmacro %}


{# The number of a candidate's open versions that are no delete markers. #}
{% macro scd_live_versions_sql(plan) %}
  {{ return('scd__live' if plan.has_markers else 'scd__open') }}
{% endmacro %}


{# What a candidate means for its key. `stale` and `unsure` write nothing. #}
{% macro scd_event_sql(plan) -%}
  {%- set scd, flags = dbt if dbt.scd_quote else fabricscd, plan.settings.deleted_when -%}
  {%- set live = scd.scd_live_versions_sql(plan) -%}
case
  {%- if flags and plan.time %}
            when scd__stale = 1 then 'stale'
  {%- endif %}
  {%- if plan.hard_deletes != 'ignore' %}
            when {{ 'scd__flagged = 1' if flags else 'scd__updated is null' }}
                then case when {{ live }} > 0 then 'deleted' end
  {%- endif %}
            when scd__from is null then 'new'
            when {{ live }} = 0 then 'returned'
            when scd__open > 1{{ ' or scd__changed = 1' if plan.strategy != 'timestamp' }} then 'changed'
  {%- if plan.strategy == 'timestamp' %}
    {%- if scd.scd_deciding_columns(plan) is none %}
            when scd__unsure = 1 and scd__stale = 0 then 'unsure'
    {%- else %}
            when scd__unsure = 1 and scd__stale = 0 and scd__values_differ = 1 then 'changed'
            when scd__unsure = 1 and scd__stale = 0{{ scd.scd_is_outdated_sql(plan) }} then 'refreshed'
    {%- endif %}
            when scd__unsure = 0 and scd__stale = 0 and scd__updated <> scd__last_time then 'changed'
  {%- endif %}
  {%- if plan.strategy == 'timestamp' and not flags %}
            when scd__stale = 1 then 'stale'
  {%- endif %}
  {%- if plan.overwritten %}
            when scd__amended = 1 then 'overwritten'
  {%- endif %}
        end
{%- endmacro %}


{# An event falls at its `updated_at` if that is believed and late enough, else at the clock, else when it can. #}
{% macro scd_event_time_sql(plan) -%}
  {%- set scd = dbt if dbt.scd_quote else fabricscd -%}
case
  {%- if plan.settings.first_valid_from %}
            when scd__from is null then {{ scd.scd_time_sql(plan.settings.first_valid_from) }}
  {%- endif %}
  {%- if plan.time %}
            when scd__updated <= {{ plan.believed }}
                and (scd__from is null or scd__updated >= scd__to or scd__to is null and scd__updated > scd__from)
                then scd__updated
  {%- endif %}
            when scd__from is null or {{ plan.clock }} > coalesce(scd__to, scd__from)
                then {{ plan.clock }}
            when scd__to is null and scd__from < {{ scd.scd_history_forever_sql() }}
                then dateadd(microsecond, 1, scd__from)
            else coalesce(scd__to, scd__from)
        end
{%- endmacro %}
