{#
  For the project's own clone materialization under the package, since `dbt clone` runs no hook. It stops a clone from
  replacing a history, and clones the journal of one that is about to be cloned.
#}
{% macro scd_guard_clone() %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set existing = load_cached_relation(this) %}
  {% if model.resource_type != 'snapshot' or existing and not should_full_refresh() %}
    {{ return(none) }}
  {% elif existing and existing.is_table %}
    {% do scd.scd_refuse(
      '`dbt clone --full-refresh` would replace the history in ' ~ this ~ '. Add `--exclude resource_type:snapshot`, '
      ~ 'or run `scd_backup` and drop the table first.'
    ) %}
  {% endif %}
  {% set original = defer_relation and load_cached_relation(defer_relation) %}
  {% if original and original.is_table and can_clone_table() %}
    {% set spec = scd.scd_relation_names(this) %}
    {% set statements = scd.scd_retire_journal_sql(spec, scd.scd_new_backup_name(spec.identifier))
      + scd.scd_clone_journal_sql(spec, scd.scd_relation_names(defer_relation)) %}
    {% do scd.scd_history_write(dict(spec, probe={'fabric': true}), statements) %}
  {% endif %}
{% endmacro %}
