{# Fits the table and the staged rows to each other. Gives the `staging` table to read, and `notes` on the changes. #}
{% macro fabricscd_make_room(run, staging, staged, pairs, left_empty, mode) %}
  {% set fits = fabricscd_fit_columns(run.relation, staging, pairs, mode) %}
  {% set changes, notes = fabricscd_column_changes(fits, left_empty), [] %}
  {% set statements = fabricscd_change_columns_statements(run.relation, changes) %}
  {% set staging = fabricscd_converted_staging(run, staging, staged, fits) %}
  {% for change in changes if change.type.id != fabricscd_type_of(change.column).id %}
    {% set column = change.column %}
    {% do notes.append('change ' ~ column.name ~ ' from ' ~ column.data_type ~ ' to ' ~ change.type.sql) %}
  {% endfor %}
  {% do fabricscd_alter_table(run.relation, statements) %}
  {{ return({'staging': staging, 'notes': notes}) }}
{% endmacro %}


{# The changes after which a table takes an increment whole. `left_empty` are the stored columns that get no value. #}
{% macro fabricscd_column_changes(fits, left_empty) %}
  {% set changes = [] %}
  {% for fit in fits if fit.type.id != fabricscd_type_of(fit.old).id or fit.nullable or fit.old.is_identity %}
    {% set nullable = fit.nullable or fit.old.is_nullable or fit.old.is_identity %}
    {% do changes.append({'column': fit.old, 'type': fit.type, 'nullable': nullable}) %}
  {% endfor %}
  {% for column in left_empty if not (column.is_nullable or column.is_identity or fabricscd_has_contract()) %}
    {% do changes.append({'column': column, 'type': fabricscd_type_of(column), 'nullable': true}) %}
  {% endfor %}
  {{ return(changes) }}
{% endmacro %}


{#
  The staged rows, with each value in the family of its stored column. Left to itself, T-SQL would take the key 7 for
  '007', and refuse an int for a date even if it is NULL. A type of no family, such as xml, is left to the server.
#}
{% macro fabricscd_converted_staging(run, staging, staged, fits) %}
  {% set values, items = {}, [] %}
  {% for fit in fits %}
    {% set given = fabricscd_type_of(fit.new) %}
    {% if given.family != fit.type.family and 'other' not in (given.family, fit.type.family) %}
      {% do values.update({fit.new.name: fabricscd_conversion(fit.new.quoted, given, fit.type).sql}) %}
    {% endif %}
  {% endfor %}
  {% if not values %}
    {{ return(staging) }}
  {% endif %}
  {% for column in staged %}
    {% do items.append(dbt.scd_named_sql(values.get(column.name, column.quoted), column.quoted)) %}
  {% endfor %}
  {% set converted = fabricscd_staging_table(run) %}
  {% set query = 'select ' ~ items | join(',\n  ') ~ '\nfrom ' ~ staging.render() %}
  {% do fabricscd_send(
    staging, fabricscd_table_from_query_sql(converted, query, []) ~ '\n;\n' ~ fabricscd_drop_sql(staging), 'convert'
  ) %}
  {{ return(converted) }}
{% endmacro %}


{# For `adapter.expand_target_column_types`, which custom materializations call. #}
{% macro fabricscd_expand_text(goal, relation) %}
  {% set changes = [] %}
  {% set stored, staged = adapter.get_columns_in_relation(relation), adapter.get_columns_in_relation(goal) %}
  {% for old, new in fabricscd_compare_columns(stored, staged).pairs if old.is_string() and new.is_string() %}
    {% set type = fabricscd_wider_type(relation, old, new) %}
    {% do changes.append({'column': old, 'type': type, 'nullable': old.is_nullable})
      if type.id != fabricscd_type_of(old).id %}
  {% endfor %}
  {% do fabricscd_alter_table(relation, fabricscd_change_columns_statements(relation, changes)) %}
{% endmacro %}
