{# Removes the versions that ended before a time or an age, and the backups that were made before it. #}
{% macro scd_prune(snapshot=none, before=none, apply=false) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set apply, prunings = scd.scd_applies(apply), [] %}
  {% for spec in scd.scd_named_specs(snapshot) %}
    {% do prunings.append(scd.scd_pruning(scd.scd_history_at(spec), prunings[0].before if prunings else before)) %}
  {% endfor %}
  {% for pruning in prunings %}
    {% do scd.scd_report_lines(pruning.lines) %}
  {% endfor %}
  {% do scd.scd_report_unapplied('prune') if not apply %}
  {% for pruning in prunings if apply %}
    {% do scd.scd_carry_out_pruning(pruning) %}
  {% endfor %}
{% endmacro %}


{# All that is known of one history's pruning before anything is written. #}
{% macro scd_pruning(history, given) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set age = scd.scd_read_span(given) %}
  {% set before = scd.scd_time_before(history.probe.clock, age) if age else scd.scd_read_time('before', given) %}
  {% if before > history.probe.now %}
    {% do scd.scd_refuse('`before` is in the future. Give a past time, in UTC.') %}
  {% endif %}
  {% set history = dict(history, key=scd.scd_history_parts(history, history.unique_key, true)) %}
  {% set beside, ended = scd.scd_tables_beside(history), scd.scd_prune_ended_sql(history, before) %}
  {% set goes = ended ~ (' and ' ~ scd.scd_prune_is_followed_sql(history) if scd.scd_keeps_deletes(history) else '') %}
  {% set counts, journal = scd.scd_prune_counts(history, ended, goes), scd.scd_operation_journal(history) %}
  {% set discarded, newer = [], beside.backups | rejectattr('time', 'lt', before) | list %}
  {% for backup in (beside.backups + beside.orphans) | selectattr('time', 'lt', before) %}
    {% for table in [backup] + backup.get('companions', {}).values() | list %}
      {% do discarded.append(scd.scd_discard(history.probe, table)) %}
    {% endfor %}
  {% endfor %}
  {{ return({
    'history': history, 'journal': journal, 'before': before, 'goes': goes, 'discarded': discarded,
    'ids': beside.companions.get('__replaced_ids'),
    'lines': [scd.scd_report_size(history)] + scd.scd_prune_plan(history, before, counts, discarded, newer),
  }) }}
{% endmacro %}


{% macro scd_carry_out_pruning(pruning) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set history, journal, before = pruning.history, pruning.journal, pruning.before %}
  {% set ids, goes, time = pruning.ids, pruning.goes, scd.scd_time_sql(before) %}
  {% set cut_off = {'pruned_before': scd.scd_history_later_sql('last_run.pruned_before', time)} %}
  {% set statements = [ids and scd.scd_forget_replaced_ids_sql(ids, history, goes),
    'delete from ' ~ history.local ~ '\nwhere ' ~ goes ~ ';']
    + scd.scd_record_operation_sql(history, journal, 'prune', '', [], cut_off)
    + scd.scd_each_exec_sql([journal and scd.scd_journal_prune_sql(history, journal, before)])
    + pruning.discarded | map(attribute='sql') | list %}
  {% do scd.scd_journalled_write(history, journal, statements, [], [history]) %}
  {% do scd.scd_report_lines(['Pruned ' ~ scd.scd_report_size(history)]) %}
{% endmacro %}


{# A sentinel that has passed is no end. #}
{% macro scd_prune_ended_sql(history, before) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set tests = [scd.scd_history_time_sql(history, 'valid_to') ~ ' < ' ~ scd.scd_time_sql(before)] %}
  {% do tests.append('not ' ~ scd.scd_history_open_sql(dict(history, settled=not history.former))) %}
  {{ return(tests | join(' and ')) }}
{% endmacro %}


{#
  Under `deleted_when` the source may repeat a row from before its delete, and only the key's last version
  tells that it is old. In a change log or extracts, the journal tells.
#}
{% macro scd_keeps_deletes(history) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {{ return(history.settings.deleted_when and not scd.scd_is_backfill(history.settings)) }}
{% endmacro %}


{% macro scd_prune_is_followed_sql(history) -%}
  {%- set scd = dbt if dbt.scd_quote else fabricscd -%}
exists (
    select 1
    from (
        select {{ history.key | map(attribute='alias') | join(', ') }}, max(scd__from) as scd__last_start
        from {{ scd.scd_history_versions_sql(dict(history, settled=true), history.key, []) }} as versions
        group by {{ history.key | map(attribute='alias') | join(', ') }}
    ) as latest
    where scd__last_start > {{ scd.scd_history_time_sql(history, 'valid_from') }}
  {%- for part in history.key %}
        and {{ scd.scd_matches_sql(part.alias, part.sql, part.type) }}
  {%- endfor %}
)
{%- endmacro %}


{# With no open version, the last ends may all be a former sentinel that has passed. #}
{% macro scd_prune_counts(history, ended, goes) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set counts = {} %}
  {% for name, condition in {'ended': ended, 'goes': goes, 'open': scd.scd_history_open_sql(history)}.items() %}
    {% set query = 'select count_big(*) as versions from ' ~ history.table ~ ' where ' ~ condition ~ ';' %}
    {% do counts.update({
      name: counts.ended if name == 'goes' and goes == ended else scd.scd_fetch(query)[0]['versions'] | int
    }) %}
  {% endfor %}
  {% if counts.goes and not counts.open and history.former != 'none' %}
    {% do scd.scd_refuse(
      'No version of ' ~ history.label ~ ' is open. If they end in a former `dbt_valid_to_current`, run `dbt snapshot` '
      ~ "first. If they really ended, add --vars '{scd_former_sentinel: none}'."
    ) %}
  {% endif %}
  {{ return(counts) }}
{% endmacro %}


{% macro scd_prune_plan(history, before, counts, discarded, newer) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set time, kept = scd.scd_short_time(before), counts.ended - counts.goes %}
  {% set lines = ['Plan: remove ' ~ scd.scd_count(counts.goes, 'version') ~ ' that ended before ' ~ time] %}
  {% for table in discarded %}
    {% do lines.append('  ' ~ table.line) %}
  {% endfor %}
  {% do lines.append(
    '  keep the last version of ' ~ scd.scd_count(kept, 'deleted key')
    ~ ', which tells an old source row from a new one. `scd_erase` removes a key whole.'
  ) if kept %}
  {% do lines.append(
    '  keep ' ~ scd.scd_count(newer | length, 'newer backup') ~ ', from which these versions can still be restored.'
  ) if newer and counts.goes %}
  {% do lines.append(
    'Facts older than ' ~ time ~ ' lose their version if it is among these, and `scd_stale_facts` lists them.'
  ) if counts.goes %}
  {% do lines.append(
    'From then on, deliveries that are older than the last one before that time are ignored.'
  ) if scd.scd_is_backfill(history.settings) %}
  {{ return(lines) }}
{% endmacro %}
