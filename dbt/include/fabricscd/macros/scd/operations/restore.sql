{# Lists a snapshot's backups, shows what restoring one would do, or with `apply` does it. #}
{% macro scd_restore(snapshot=none, backup=none, apply=false) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set apply = scd.scd_applies(apply) %}
  {% set spec = scd.scd_history_spec(snapshot) %}
  {% set beside = scd.scd_tables_beside(spec) %}
  {% if backup is none %}
    {% set names = beside.backups | map(attribute='identifier') | list %}
    {% set text = (['Name one of these as `backup`:'] + names) | join('\n  ') if names
      else 'There is no backup of ' ~ spec.label ~ '.' %}
    {{ return(scd.scd_refuse(text) if apply else scd.scd_report_lines([text])) }}
  {% elif backup | lower == spec.identifier | lower %}
    {% do scd.scd_refuse('`backup` names the snapshot itself. Leave it out to list the backups.') %}
  {% endif %}
  {% set history, saved = scd.scd_history_of(spec), scd.scd_history_at(spec, backup) %}
  {% do scd.scd_report_lines([
    'Now     ' ~ (scd.scd_report_size(history) if history.probe.exists else spec.label ~ ': no table'),
    'Backup  ' ~ scd.scd_report_size(saved),
  ]) %}
  {% do scd.scd_check_restorable(history, saved) %}
  {% if not apply %}
    {% set journal = scd.scd_operation_journal(scd.scd_history_or_lost(spec), 'record', false) %}
    {% do scd.scd_report_lines(scd.scd_rewind(history, journal, scd.scd_backed_up_run(saved, journal)).lines)
      if journal %}
    {{ return(scd.scd_report_unapplied('restore')) }}
  {% endif %}
  {% do scd.scd_restore_backup(history, saved, beside) %}
  {% do scd.scd_hide_exposed(history) %}
  {% do scd.scd_report_lines(['Restored ' ~ spec.label ~ ' from ' ~ saved.identifier]) %}
{% endmacro %}


{# A prune empties the backups that a security policy keeps it from dropping. #}
{% macro scd_check_restorable(history, saved) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% if saved.probe.has_policy
    and not scd.scd_fetch('select count_big(*) as versions from ' ~ saved.table ~ ';')[0]['versions'] %}
    {% do scd.scd_refuse(saved.label ~ ' is empty, as after a prune. There is nothing to restore.') %}
  {% elif history.probe.exists %}
    {% do scd.scd_history_check_copyable(history) %}
    {% do scd.scd_history_check_copyable(saved, false) %}
    {% do scd.scd_restore_values(history, saved) %}
  {% endif %}
{% endmacro %}


{# The table stays if it is there, and with it its grants and security policies. The restore is a run in its journal. #}
{% macro scd_restore_backup(history, saved, beside) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set checks = scd.scd_backed_up_checks(history, scd.scd_history_back_up(history)) if history.probe.exists else [] %}
  {% do scd.scd_restore_lost_journal(history, saved) %}
  {% set history = history if history.probe.exists else scd.scd_history_or_lost(history) %}
  {% set journal = scd.scd_operation_journal(history, 'record') %}
  {% set rewind = scd.scd_rewind(history, journal, scd.scd_backed_up_run(saved, journal))
    if journal else {'entries': [], 'run_values': {}} %}
  {% do scd.scd_report_lines(rewind.lines) %}
  {% set listed = beside.backups | selectattr('identifier', 'eq', saved.identifier) | first %}
  {% set ids = scd.scd_restore_ids_sql(
    history, listed and listed.companions.get('__replaced_ids'), beside.companions.get('__replaced_ids')
  ) %}
  {% if history.probe.exists %}
    {% set values = scd.scd_restore_values(history, saved, journal) %}
    {% set table = scd.scd_table_to_rewrite(history, history.columns | selectattr('name', 'in', values) | list) %}
    {% set wanted = 'select ' ~ values.values() | join(', ') ~ ' from ' ~ saved.table %}
    {% set stage = scd.scd_stage_difference_sql(table, 'select * from ' ~ history.table, wanted) %}
    {% set statements = scd.scd_apply_difference_sql(table, journal, 'restore', rewind.entries, rewind.run_values) %}
    {% do scd.scd_journalled_write(history, journal, statements + ids, checks, [history, saved], stage) %}
  {% else %}
    {% do scd.scd_journalled_write(history, journal, scd.scd_recreate_sql(history, saved, journal, rewind) + ids) %}
  {% endif %}
{% endmacro %}


{# Statements that make a table that is gone from its backup, which hides what that and its journal do. #}
{% macro scd_recreate_sql(history, saved, journal, rewind) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set statements = scd.scd_protected_copy_sql(history.probe, history, saved) %}
  {% if not journal %}
    {{ return(statements) }}
  {% endif %}
  {% set after = scd.scd_history_of(history, probe=saved.probe) %}
  {% set hiding = scd.scd_hide_like_sql(after, journal.tables.entries, saved) %}
  {# The deliveries are read under the names that the journal has by then. #}
  {% set renamed = scd.scd_altered_journal(after, scd.scd_fit_journal(after, journal)) %}
  {% set entries = scd.scd_rewound_entries_sql(renamed, rewind.target) %}
  {{ return(
    statements + hiding + scd.scd_record_operation_sql(after, journal, 'restore', '', entries, rewind.run_values)
  ) }}
{% endmacro %}


{#
  Only a journal that is gone is replaced by the backup's. One in format 1 is upgraded first, beside the rows that it
  needs.
#}
{% macro scd_restore_lost_journal(history, saved) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set journal, copy, statements = scd.scd_find_journal(history), scd.scd_find_journal(saved), [] %}
  {% if copy.exists and not journal.exists %}
    {% do scd.scd_journalled_write(saved, scd.scd_operation_journal(saved)) if copy.is_old %}
    {% for name, table in journal.tables.items() %}
      {% do statements.extend(scd.scd_protected_copy_sql(history.probe, table, copy.tables[name])) %}
    {% endfor %}
    {% do scd.scd_history_write(history, statements) %}
  {% endif %}
{% endmacro %}


{# The last run that the backup's journal shares with this one, or 0. #}
{% macro scd_backed_up_run(saved, journal) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set copy = scd.scd_find_journal(saved) %}
  {{ return(scd.scd_fetch(
    'select coalesce(max(runs.run), 0) as run from ' ~ journal.runs ~ ' as runs join ' ~ copy.runs ~ ' as copied'
    ~ ' on copied.run = runs.run and copied.started_at = runs.started_at;'
  )[0]['run'] | int if copy.exists and journal.before.exists else 0) }}
{% endmacro %}


{# The map of replaced ids goes back to what it was. Models may read it, so it is emptied and not dropped. #}
{% macro scd_restore_ids_sql(history, saved, ids) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% if ids %}
    {{ return([
      'delete from ' ~ ids.local ~ ';',
      'insert into ' ~ ids.local ~ ' select * from ' ~ saved.local ~ ';' if saved else '',
    ]) }}
  {% endif %}
  {% set ids = scd.scd_companion_names(history, '__replaced_ids') %}
  {{ return(scd.scd_protected_copy_sql(history.probe, ids, saved) if saved else []) }}
{% endmacro %}


{#
  By the name of each column of the table, an item of a select list for its value in the backup. Since then columns may
  have been added, widened or renamed. One that is in neither the backup nor the `journal` is left as it is.
#}
{% macro scd_restore_values(history, saved, journal=none) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set pairs, values = scd.scd_pair_aliases(history, history.columns, saved.columns), {} %}
  {% set unfit = saved.columns | reject('in', pairs.values() | list) | list %}
  {% set times = [history.meta.updated_at, history.meta.valid_from, history.meta.valid_to] %}
  {% for column in history.columns %}
    {% set old = pairs.get(column.name) %}
    {% if old %}
      {% set was_text = column in times and old.type.family == 'text' and column.type.sql == 'datetime2(6)' %}
      {% do unfit.append(old)
        if not was_text and (scd.scd_common_type(column.type, old.type) or {}).get('sql') != column.type.sql %}
      {% do scd.scd_check_same_meaning(history, saved, pairs, column) %}
      {% do values.update({
        column.name: scd.scd_widened_sql(old.quoted, old.type, column.type) ~ ' as ' ~ column.quoted
      }) %}
    {% elif not journal or column.name in journal.columns | map(attribute='name') %}
      {% set value = "'False'" if column == history.meta.get('is_deleted') else scd.scd_null_sql(column.type) %}
      {% do values.update({column.name: value ~ ' as ' ~ column.quoted}) %}
    {% endif %}
  {% endfor %}
  {% for column in unfit %}
    {% do scd.scd_refuse(
      'The column `' ~ column.name ~ '` of the backup, a ' ~ column.type.sql ~ ', has no place in the table that '
      ~ 'holds its values. If it was renamed, say so in the setting `renamed`. Else rename or drop the table, then '
      ~ 'restore again.'
    ) %}
  {% endfor %}
  {{ return(values) }}
{% endmacro %}


{# A rename keeps a column's place. So a stranger in the place of one that now comes later may be that column. #}
{% macro scd_check_same_meaning(history, saved, pairs, column) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set place = saved.columns.index(pairs[column.name]) %}
  {% set stranger = history.columns[place] if place < history.columns.index(column) else none %}
  {% if stranger and stranger.name not in pairs and place < saved.columns.index(saved.meta.valid_from) %}
    {% do scd.scd_refuse(
      'The backup has `' ~ pairs[column.name].name ~ '` where ' ~ history.label ~ ' has `' ~ stranger.name
      ~ '`, so that column may have been renamed, and its name used again. If so, say so in the setting `renamed`. '
      ~ 'Else add `' ~ stranger.name ~ '` to the backup.'
    ) %}
  {% endif %}
{% endmacro %}
