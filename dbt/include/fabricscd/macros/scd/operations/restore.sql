{# Lists a snapshot's backups, shows what restoring one would do, or with `apply` does it. #}
{% macro scd_restore(snapshot=none, backup=none, apply=false) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% do scd.scd_history_check_flag('apply', apply) %}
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
  {% if history.probe.exists %}
    {% do scd.scd_history_check_copyable(history) %}
    {% do scd.scd_history_check_copyable(saved, false) %}
  {% endif %}
  {% set values = scd.scd_restore_values(history, saved) if history.probe.exists else none %}
  {% if not apply %}
    {{ return(scd.scd_report_unapplied('restore')) }}
  {% endif %}

  {% set journal = scd.scd_journal(history) %}
  {% set listed = beside.backups | selectattr('identifier', 'eq', saved.identifier) | list %}
  {% set companions = listed[0].companions if listed else {} %}
  {% set checks = scd.scd_backed_up_checks(history, scd.scd_history_back_up(history)) if values else [] %}
  {% set rows = scd.scd_restore_rows_sql(history, saved, values) if values
    else scd.scd_protected_copy_sql(history.probe, history, saved) %}
  {% set statements = rows
    + scd.scd_restore_ids_sql(history, companions.get('__replaced_ids'), beside.companions.get('__replaced_ids'))
    + scd.scd_restore_journal_sql(history, journal, companions) %}
  {% set rewritten = [history, saved] if values else [] %}
  {% do scd.scd_history_write(history, statements, checks + [scd.scd_journal_check(journal)], rewritten) %}
  {% do scd.scd_hide_exposed(history) %}
  {% do scd.scd_report_lines(['Restored ' ~ spec.label ~ ' from ' ~ saved.identifier]) %}
  {% if scd.scd_wants_journal(spec) and not scd.scd_journal(scd.scd_history_of(spec)).is_current %}
    {% do scd.scd_report_lines(['The journal does not describe it, and starts afresh with the next run.']) %}
  {% endif %}
{% endmacro %}


{# The table itself stays, and with it its grants and security policies. #}
{% macro scd_restore_rows_sql(history, saved, values) %}
  {{ return([
    'delete from ' ~ history.local ~ ';',
    'insert into ' ~ history.local ~ ' (' ~ history.probe.columns | map(attribute='quoted') | join(', ') ~ ')',
    'select ' ~ values | join(', ') ~ ' from ' ~ saved.local ~ ';',
  ]) }}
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


{# The backup's journal takes the place of the present one, which tells of runs that are being taken back. #}
{% macro scd_restore_journal_sql(history, journal, companions) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set statements = [scd.scd_journal_drop_sql(journal)] if journal.exists else [] %}
  {% for suffix in scd.scd_journal_suffixes() if suffix in companions %}
    {% set names = scd.scd_companion_names(history, suffix) %}
    {% set copy = scd.scd_protected_copy_sql(history.probe, names, companions[suffix]) %}
    {% do statements.append(scd.scd_exec_sql(copy | join('\n')) ~ ';') %}
  {% endfor %}
  {{ return(statements) }}
{% endmacro %}


{# For each column of the table, its value from the backup. Since then columns may have been added, widened, renamed. #}
{% macro scd_restore_values(history, saved) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set pairs, values, unfit = scd.scd_pair_aliases(history, history.probe.columns, saved.probe.columns), [], [] %}
  {% do unfit.extend(saved.probe.columns | reject('in', pairs.values() | list)) %}
  {% set times = [history.meta.updated_at, history.meta.valid_from, history.meta.valid_to] %}
  {% for column in history.probe.columns %}
    {% set old = pairs.get(column.name) %}
    {% if not old %}
      {% do values.append("'False'" if column == history.meta.get('is_deleted') else 'null') %}
    {% elif column in times and old.type.family == 'text' and column.type.sql == 'datetime2(6)' %}
      {% do values.append(scd.scd_instant_sql(old.quoted, old.type, true)) %}
    {% else %}
      {% do unfit.append(old) if (scd.scd_common_type(column.type, old.type) or {}).get('sql') != column.type.sql %}
      {% do values.append(scd.scd_convert_sql(old.quoted, old.type, column.type)) %}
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
