{# The checks of a run, which one statement makes. Each reads only what the config can need. #}


{# Counts the staged rows of a plain run. #}
{% macro scd_tally(plan) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set meta, counts = plan.meta, {} %}
  {% for event in [
    'new', 'changed', 'returned', 'deleted' if plan.hard_deletes != 'ignore', 'overwritten' if plan.overwritten,
    'stale' if scd.scd_compares_times(plan), 'undated' if plan.time, 'unsure' if plan.strategy == 'timestamp',
    'uneven' if not plan.reads_once,
  ] | select %}
    {% do counts.update({event: scd.scd_count_where_sql("scd__event = '" ~ event ~ "'")}) %}
  {% endfor %}
  {% set is_ahead = meta.updated_at.alias ~ ' > ' ~ plan.believed
    ~ '\n            and ' ~ meta.updated_at.alias ~ ' <> ' ~ meta.valid_from.alias %}
  {% for name, condition in {
    'faults': scd.scd_is_fault_sql(),
    'writes': "dbt_change_type <> 'none'",
    'inserts': plan.probe.has_policy and "dbt_change_type = 'insert'",
    'ends': plan.hard_deletes != 'ignore' and "dbt_change_type in ('update', 'delete')",
    'unbelieved': plan.time and "dbt_change_type <> 'none' and " ~ is_ahead,
  }.items() if condition %}
    {% do counts.update({name: scd.scd_count_where_sql(condition)}) %}
  {% endfor %}
  {% set checksum = 'scd__checksum' if plan.has_checksum_column else 'cast(' ~ meta.scd_id.alias ~ ' as bigint)' %}
  {% do counts.update({'seen': "coalesce(sum(case when scd__event = 'seen' then " ~ checksum ~ ' end), 0)'}) %}
  {% set staged = scd.scd_staged_sql(plan) ~ ' as staged' %}
  {{ return(scd.scd_check('Count the staged rows.', staged, counts, {'latest': scd.scd_latest_staged_sql(plan)})) }}
{% endmacro %}


{# The last time that the staged rows would write, as text. #}
{% macro scd_latest_staged_sql(plan) -%}
cast(max(case dbt_change_type when 'insert' then {{ plan.meta.valid_from.alias }}
            when 'delete' then {{ plan.meta.valid_to.alias }} end) as varchar(40))
{%- endmacro %}


{# The versions of the keys that change have the checksum that staging saw. `ending` counts the open ones. #}
{% macro scd_changing_keys_check(plan) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set fields = ['from', 'to', 'updated', 'deleted'] %}
  {% set versions = scd.scd_stored_sql(plan, scd.scd_relied_on_columns(plan), false, fields) %}
  {% set rows -%}
(
        select {{ scd.scd_stored_key_sql(plan, 'alias') }}
        from {{ scd.scd_staged_sql(plan) }} as staged where scd__event = 'seen'
    ) as changing
    join {{ versions }} as snapshotted_data
        on {{ scd.scd_same_key_sql(plan, 'changing', 'snapshotted_data') }}
  {%- endset %}
  {% set values = {'checksum': 'sum(' ~ scd.scd_version_checksum_sql(plan) ~ ')'} %}
  {% do values.update({'ending': scd.scd_count_where_sql('scd__to is null')}) if plan.hard_deletes != 'ignore' %}
  {{ return(scd.scd_check(
    'The versions of the keys that change are as staging saw them.', rows, values, expected={'checksum': '@scd__seen'}
  )) }}
{% endmacro %}


{#
  Totals of the whole history. An `unsettled` version may carry a former sentinel, which only a thorough run looks for.
  That run counts the open versions that have to be `moved` to the present one, and those that the var has `named`.
  The `newest` time of a `lookback` must still be there, or the write would skip the rows before its bound for good.
#}
{% macro scd_survey(plan, newest=none) %}
  {% set scd, history, sentinel = dbt if dbt.scd_quote else fabricscd, plan.history, plan.probe.sentinel %}
  {% set counts, times = {'versions': 'count_big(*)'}, {} %}
  {% set is_far = 'scd__to > ' ~ scd.scd_time_sql(plan.probe.horizon) %}
  {% set is_moved = 'scd__to is null and ' ~ (
    '(scd__end is null or scd__end <> ' ~ scd.scd_time_sql(sentinel) ~ ')' if sentinel else 'scd__end is not null'
  ) %}
  {% for name, condition in {
    'open_versions': scd.scd_always_has_open(plan) and 'scd__to is null',
    'live': (plan.hard_deletes != 'ignore' or plan.settings.max_change_ratio is not none) and scd.scd_is_live_sql(plan),
    'unsettled': not plan.is_thorough and is_far ~ (' or scd__end is null' if sentinel else ''),
    'moved': plan.is_thorough and is_moved,
    'named': history.former not in (none, 'none')
      and 'scd__to is null and scd__end = ' ~ scd.scd_time_sql(history.former),
  }.items() if condition %}
    {% do counts.update({name: scd.scd_count_where_sql(condition)}) %}
  {% endfor %}
  {% do times.update({'last_start': 'cast(max(scd__from) as varchar(40))'}) if sentinel %}
  {% set fields = ['to', 'deleted', 'from' if times, 'end' if sentinel or plan.is_thorough] | select | list %}
  {% set versions = scd.scd_timed_versions_sql(plan, fields) if newest
    else scd.scd_stored_sql(dict(plan, key=[]), [], false, fields) %}
  {% do counts.update({'has_newest': scd.scd_has_newest_sql(plan, newest)}) if newest %}
  {% set expected = {'has_newest': 1} if newest else {} %}
  {{ return(scd.scd_check('Count the versions.', versions ~ ' as versions', counts, times, expected)) }}
{% endmacro %}


{# Whether every key keeps an open version, whatever the source does. #}
{% macro scd_always_has_open(plan) %}
  {{ return(plan.hard_deletes == 'ignore' or plan.hard_deletes == 'new_record' and plan.has_markers) }}
{% endmacro %}


{# An ordinary staging table is still there: a later run sweeps up those that it finds. #}
{% macro scd_stage_check(plan) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {{ return(none if plan.stage[0] == '#' else scd.scd_table_check('has_stage', plan.stage)) }}
{% endmacro %}
