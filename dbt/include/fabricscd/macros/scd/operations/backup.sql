{# Copies one snapshot's table, or those of all, under a name that holds the time. #}
{% macro scd_backup(snapshot=none) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set apply = scd.scd_applies(true) %}
  {% for spec in scd.scd_history_specs(snapshot) %}
    {% set history = scd.scd_history_of(spec) if snapshot is none else scd.scd_history_at(spec) %}
    {% if history.probe.exists and apply %}
      {% do scd.scd_history_back_up(history) %}
    {% else %}
      {% do scd.scd_report_lines([
        'Plan: back up ' ~ spec.label if history.probe.exists else spec.label ~ ': not built yet.'
      ]) %}
    {% endif %}
  {% endfor %}
  {% do scd.scd_report_unapplied('back up') if not apply %}
{% endmacro %}


{# Returns the backup's names, with its `companions`. #}
{% macro scd_history_back_up(history) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set stamp = modules.re.sub('[-:]', '', history.probe.now[:23]) | replace(' ', '_') | replace('.', '_') %}
  {% set backup = dict(scd.scd_names_at(history, scd.scd_backup_name(history.identifier, stamp)), companions={}) %}
  {% set statements = scd.scd_protected_copy_sql(history.probe, backup, history) %}
  {% for suffix, companion in scd.scd_tables_beside(history).companions.items() %}
    {% do backup.companions.update({suffix: scd.scd_companion_names(backup, suffix)}) %}
    {% do statements.extend(scd.scd_protected_copy_sql(history.probe, backup.companions[suffix], companion)) %}
  {% endfor %}
  {% do scd.scd_history_write(history, statements) %}
  {% do scd.scd_report_lines(['Backed up ' ~ history.label ~ ' as ' ~ backup.identifier]) %}
  {% do scd.scd_hide_exposed(history) %}
  {{ return(backup) }}
{% endmacro %}
