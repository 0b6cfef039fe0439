{# A snapshot's table is the only copy of its history, so no other kind of node may write over it. #}

{#
  Refuses to write `columns` to the table `existing`, which has the columns `stored`, if that looks like a history.
  A model that selects from a snapshot has meta columns too, but has them in every build.
#}
{% macro fabricscd_spare_history(existing, stored, columns) %}
  {% set meta = adapter.snapshot_meta_columns(stored | map(attribute='name') | list) %}
  {% if not meta %}
    {{ return(none) }}
  {% endif %}
  {% set names = columns | map(attribute='name') | map('lower') | list %}
  {% set sign = fabricscd_sign_of_snapshot(existing)
    or meta | reject('in', names) | list and "it has a snapshot's meta columns, which " ~ model.name ~ ' lacks' %}
  {% if sign %}
    {% do exceptions.raise_compiler_error(
      existing ~ " seems to hold a snapshot's history: " ~ sign ~ '. Nothing was changed. Give the '
      ~ model.resource_type ~ ' another name or alias. If the history is not needed, or it is none, drop the table.'
    ) %}
  {% endif %}
{% endmacro %}


{# dbt refuses two nodes of one name, but not names that differ in case alone. #}
{% macro fabricscd_sign_of_snapshot(table) %}
  {% for node in graph.nodes.values() | selectattr('resource_type', 'eq', 'snapshot') %}
    {% if adapter.is_same_relation(table, api.Relation.create(node.database, node.schema, node.alias)) %}
      {{ return('the snapshot ' ~ node.name ~ ' writes to it') }}
    {% endif %}
  {% endfor %}
  {% for suffix in ('__scd_runs', '__scd_journal') %}
    {% set journal = fabricscd_current_relation(fabricscd__make_temp_relation(table, suffix)) %}
    {% if journal %}
      {{ return('its journal ' ~ journal.identifier ~ ' lies beside it') }}
    {% endif %}
  {% endfor %}
  {{ return(none) }}
{% endmacro %}


{#
  The statements that clear a name for a view or a clone with `columns`, and those that then protect it.
  The history that a snapshot's clone replaces is renamed to a backup, with its journal, and so keeps its protection.
#}
{% macro fabricscd_make_way(run, columns) %}
  {% set existing = run.existing %}
  {% set stored = adapter.get_columns_in_relation(existing) if existing and columns else none %}
  {% set is_history = existing and existing.is_table and model.resource_type == 'snapshot' %}
  {% if existing and existing.is_table and not is_history %}
    {% do fabricscd_spare_history(existing, stored, columns) %}
  {% endif %}
  {% set protect = fabricscd_protection_statements(existing, run.relation, stored, columns) %}
  {% set backup = dbt.scd_new_backup_name(run.relation.identifier) %}
  {% set journal = dbt.scd_retire_journal_sql(dbt.scd_relation_names(run.relation), backup)
    if model.resource_type == 'snapshot' else [] %}
  {% if is_history %}
    {% do log('The history that was in ' ~ existing ~ ' is kept as ' ~ backup ~ '.', info=true) %}
    {{ return({'before': [fabricscd_rename_sql(existing, backup)] + journal, 'after': protect}) }}
  {% endif %}
  {{ return({'before': ([fabricscd_drop_sql(existing)] if existing else []) + journal, 'after': protect}) }}
{% endmacro %}
