{#
  Shows what taking back a snapshot's last `runs`, or one `extract`, would do, or with `apply` does it.
  The undo is itself a run.
#}
{% macro scd_undo(snapshot=none, runs=none, extract=none, scope=none, apply=false) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set apply = scd.scd_applies(apply) %}
  {% if runs is not none and (runs is not integer or runs < 1) %}
    {% do scd.scd_refuse('`runs` must be a whole number from 1 up, not `' ~ runs ~ '`.') %}
  {% elif extract is not none and runs is not none or extract is none and scope is not none %}
    {% do scd.scd_refuse('Give either `runs`, or `extract` and perhaps its `scope`.') %}
  {% endif %}
  {% set history = scd.scd_history_or_lost(scd.scd_history_spec(snapshot)) %}
  {% set journal = scd.scd_operation_journal(history, 'record' if extract is none else 'refuse', false)
    or scd.scd_refuse(
    '`scd_undo` needs a journal, and ' ~ history.label ~ (' has none yet. The next `dbt snapshot` starts one.'
    if scd.scd_wants_journal(history)
      else ' keeps none. Set `journal: true` under `meta.scd`, which remembers the runs from then on.')
  ) %}
  {% do scd.scd_history_check_copyable(history) if history.probe.exists %}
  {% do scd.scd_undo_runs(history, journal, runs or 1, apply) if extract is none
    else scd.scd_undo_extract(history, journal, extract, scope, apply) %}
{% endmacro %}


{% macro scd_undo_runs(history, journal, count, apply) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set undone = scd.scd_runs_to_undo(history, journal, count) %}
  {% set target = undone[-1]['run'] | int - 1 %}
  {% set needed = scd.scd_columns_to_bring_back(history, journal, target) %}
  {% set after, making_room = scd.scd_make_room_for_journal(history, needed) %}
  {% set table, rewind = scd.scd_table_to_rewrite(after, after.columns), scd.scd_rewind(history, journal, target) %}
  {% set counts = scd.scd_stage_and_count(history, scd.scd_stage_difference_sql(
    table, 'select ' ~ scd.scd_journal_columns_sql(needed, 'value') ~ ' from ' ~ history.rows,
    'select * from ' ~ scd.scd_standing_sql(journal, 'version', target)
  )) %}
  {% set lines, ids = [history.label ~ ': undo ' ~ scd.scd_count(count, 'run')],
    scd.scd_undo_replaced_ids_sql(history, undone) %}
  {% for run in undone %}
    {% do lines.append('  ' ~ scd.scd_report_run(run)) %}
  {% endfor %}
  {% do scd.scd_report_lines(lines + [
    'That removes ' ~ scd.scd_count(counts['delete'], 'version') ~ ', and puts '
    ~ scd.scd_number(counts['insert'] + counts['update'])
    ~ ' back as they were.'
  ] + rewind.lines) %}
  {% if not apply %}
    {{ return(scd.scd_report_unapplied('undo')) }}
  {% endif %}
  {% set marking = 'update ' ~ journal.runs ~ ' set undone_by = ' ~ journal.run
    ~ ' where run in (' ~ undone | join(', ', 'run') ~ ');' %}
  {% set statements = making_room
    + scd.scd_apply_difference_sql(table, journal, 'undo', rewind.entries, rewind.run_values) %}
  {% do scd.scd_journalled_write(history, journal, statements + [marking] + ids, [], [history]) %}
  {% set loaded = undone | selectattr('action', 'in', ('snapshot', 'first load')) | list %}
  {% do scd.scd_report_lines([
    'Undone.' ~ (' Correct the source before the next run, or it loads the same again.' if loaded else '')
  ]) %}
{% endmacro %}


{#
  The last `count` runs that stand, newest first. An outside write that has yet to be recorded is one. An erasure and a
  prune are never taken back, and no undo reaches past the journal's start, a prune's cut-off, or a prune in format 1.
#}
{% macro scd_runs_to_undo(history, journal, count) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set is_limit = "action = 'start' or action = 'prune' and format = 1 or clock <= (select max(pruned_before) from "
    ~ journal.runs ~ ')' %}
  {% set rows = scd.scd_fetch(
    'select top ' ~ ([count, 1000000] | min + 1) ~ ' ' ~ scd.scd_report_run_sql()
    ~ ', cast(started_at as varchar(40)) as started_at, is_limit'
    ~ '\nfrom (select *, case when ' ~ is_limit ~ ' then 1 else 0 end as is_limit from ' ~ journal.runs ~ ') as runs'
    ~ "\nwhere is_limit = 1 or undone_by is null and action not in ('undo', 'erase', 'prune', 'upgrade')"
    ~ '\norder by run desc;'
  ) | list %}
  {% if journal.outside %}
    {% set rows = [dict(journal.outside, run=journal.run - 1, action='outside', clock=history.probe.clock, is_limit=0)]
      + rows %}
  {% elif journal.before.is_old and not journal.before.is_current %}
    {% do scd.scd_refuse(
      history.label ~ ' was changed after the last run of a release that kept only the difference from it, '
      ~ 'so its journal cannot undo. `scd_restore` brings back a backup.'
    ) %}
  {% endif %}
  {% set limits = rows | map(attribute='is_limit') | map('int') | list %}
  {% set possible = limits.index(1) if 1 in limits else rows | length %}
  {% if count > possible %}
    {% do scd.scd_refuse(
      '`runs` is ' ~ count ~ ', but ' ~ history.label ~ ' has ' ~ scd.scd_count(possible, 'run') ~ ' to undo since '
      ~ ('it was pruned' if 1 in limits and rows[possible]['action'] != 'start' else 'its journal began') ~ '.'
    ) %}
  {% endif %}
  {{ return(rows[:count]) }}
{% endmacro %}


{# The journal without the columns that were dropped from the history, and that held no value after the run `target`. #}
{% macro scd_columns_to_bring_back(history, journal, target) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set dropped, counts, empty = journal.columns | rejectattr('source') | list, [], [] %}
  {% for column in dropped %}
    {% do counts.append(scd.scd_count_where_sql(column.target ~ ' is not null') ~ ' as values_' ~ loop.index) %}
  {% endfor %}
  {% set row = dropped and scd.scd_fetch('select ' ~ counts | join(', ') ~ ' from '
    ~ scd.scd_standing_sql(journal, 'version', target) ~ ';')[0] %}
  {% for column in dropped %}
    {% do empty.append(column) if not row['values_' ~ loop.index] %}
  {% endfor %}
  {{ return(dict(journal, columns=journal.columns | reject('in', empty) | list)) }}
{% endmacro %}


{#
  Statements that give the map of replaced ids what it held before a repair or restore among `undone`, from their
  backup.
#}
{% macro scd_undo_replaced_ids_sql(history, undone) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set run = undone | selectattr('action', 'in', ('repair', 'restore')) | list | last %}
  {% set beside = scd.scd_tables_beside(history) if run else none %}
  {% set ids = beside and beside.companions.get('__replaced_ids') %}
  {% if not ids %}
    {{ return([]) }}
  {% endif %}
  {% set made = scd.scd_time_text(run['started_at'])[:23] ~ '000' %}
  {% set backup = beside.backups | selectattr('time', 'eq', made) | first %}
  {% if not backup %}
    {% do scd.scd_refuse(
      'Run ' ~ run['run'] ~ ' is a ' ~ run['action'] ~ ' whose backup is gone, so ' ~ ids.label
      ~ ' cannot be put back as it was. Drop or rename that table, then undo again.'
    ) %}
  {% endif %}
  {{ return(scd.scd_restore_ids_sql(history, backup.companions.get('__replaced_ids'), ids)) }}
{% endmacro %}
