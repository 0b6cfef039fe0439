{# Statements that give each `column` of `changes` its `type`, and make it `nullable`. Its protection stays. #}
{% macro fabricscd_change_columns_statements(relation, changes) %}
  {% set protection = fabricscd_protection_of(relation) if changes else none %}
  {% set statements = [] %}
  {% for change in changes %}
    {% set column = change.column %}
    {% set masks = protection.masks | selectattr('column_name', 'eq', column.name) | list %}
    {% if fabricscd_changes_in_place(change) %}
      {% do statements.append(fabricscd_alter_column_sql(relation, change)) %}
      {# ALTER COLUMN drops a mask. #}
      {% for mask in masks %}
        {% set statement = dbt.scd_add_mask_sql(fabricscd_local(relation), mask, column.quoted) %}
        {% do statements.append(dbt.scd_exec_sql(statement) ~ ';') %}
      {% endfor %}
    {% elif masks or protection.permissions | selectattr('column_name', 'eq', column.name) | list %}
      {% do fabricscd_refuse_column_rebuild(relation, change, 'its mask or its permissions') %}
    {% elif not column.is_nullable and not change.nullable and fabricscd_has_contract() %}
      {% do fabricscd_refuse_column_rebuild(relation, change, "the contract's NOT NULL") %}
    {% else %}
      {% do statements.extend(fabricscd_rebuild_column_statements(relation, column, change.type)) %}
    {% endif %}
    {% do log('Changing ' ~ column.name ~ ' of ' ~ relation ~ ' from ' ~ column.data_type ~ ' to ' ~ change.type.sql) %}
  {% endfor %}
  {{ return(statements) }}
{% endmacro %}


{# Babelfish's ALTER COLUMN leaves nullability as it is. #}
{% macro fabricscd_changes_in_place(change) %}
  {% set column, old = change.column, fabricscd_type_of(change.column) %}
  {% if change.get('is_rebuild') or column.is_identity
      or adapter.is_babelfish() and change.nullable != column.is_nullable %}
    {{ return(false) }}
  {% endif %}
  {{ return(old.id == change.type.id or dbt.scd_widens_in_place(old, change.type)) }}
{% endmacro %}


{% macro fabricscd_refuse_column_rebuild(relation, change, what) %}
  {% do exceptions.raise_compiler_error(
    'The column `' ~ change.column.name ~ '` of ' ~ relation ~ ' must be rebuilt as ' ~ change.type.sql
    ~ ', which would drop ' ~ what ~ '. Nothing was changed. Cast it to ' ~ change.column.data_type
    ~ ', or run with --full-refresh.'
  ) %}
{% endmacro %}


{# ALTER COLUMN resets the nullability and collation that it is not given. #}
{% macro fabricscd_alter_column_sql(relation, change) %}
  {% set type = dbt.scd_column_type_sql(fabricscd_server(), change.type) %}
  {% if not change.nullable and not adapter.is_babelfish() %}
    {% set type = type.removesuffix(' null') ~ ' not null' %}
  {% endif %}
  {{ return('alter table ' ~ relation.render() ~ ' alter column ' ~ change.column.quoted ~ ' ' ~ type ~ ';') }}
{% endmacro %}


{# Add, copy, drop and rename, since Fabric's ALTER COLUMN only widens. #}
{% macro fabricscd_rebuild_column_statements(relation, column, type) %}
  {% set table, spare = relation.render(), adapter.quote('dbt_alter_' ~ local_md5(column.name)[:8]) %}
  {% set value = dbt.scd_convert_sql(column.quoted, fabricscd_type_of(column), type) %}
  {{ return([
    'alter table ' ~ table ~ ' add ' ~ spare ~ ' ' ~ dbt.scd_column_type_sql(fabricscd_server(), type) ~ ';',
    dbt.scd_exec_sql('update ' ~ table ~ ' set ' ~ spare ~ ' = ' ~ value ~ ' ' ~ fabricscd_option_sql()) ~ ';',
    'alter table ' ~ table ~ ' drop column ' ~ column.quoted ~ ';',
    fabricscd_rename_column_sql(relation, spare, column.name),
  ]) }}
{% endmacro %}


{% macro fabricscd_rename_column_sql(relation, quoted, new_name) -%}
  exec sp_rename {{ dbt.scd_literal(fabricscd_local(relation) ~ '.' ~ quoted) }}, {# -#}
  {{ dbt.scd_literal(new_name) }}, 'COLUMN';
{%- endmacro %}


{# The caller's type may be narrower. It keeps the old type's id, so values are not cast, and one too long fails. #}
{% macro fabricscd__alter_column_type(relation, column_name, new_column_type) %}
  {% if not execute %}
    {{ return('') }}
  {% endif %}
  {% set column = dbt.scd_listed_columns('column_name', [column_name], adapter.get_columns_in_relation(relation))[0] %}
  {% set type = dict(fabricscd_type_of(column), sql=api.Column.translate_type(new_column_type), collation=none) %}
  {% set change = {'column': column, 'type': type, 'nullable': true, 'is_rebuild': true} %}
  {% do fabricscd_alter_table(relation, fabricscd_change_columns_statements(relation, [change])) %}
{% endmacro %}


{% macro fabricscd__alter_relation_add_remove_columns(relation, add_columns, remove_columns) %}
  {% set alter, statements = 'alter table ' ~ relation.render(), [] %}
  {% for column in add_columns or [] %}
    {% do statements.append(alter ~ ' add ' ~ column.quoted ~ ' ' ~ column.data_type ~ ' null;') %}
  {% endfor %}
  {% for column in remove_columns or [] %}
    {% do statements.append(alter ~ ' drop column ' ~ column.quoted ~ ';') %}
  {% endfor %}
  {% do fabricscd_alter_table(relation, statements) %}
{% endmacro %}


{# Inside the model's transaction, so that a failed increment leaves the columns as they were. #}
{% macro fabricscd_alter_table(relation, statements) %}
  {% do fabricscd_send(relation, statements | join('\n'), 'alter_table', in_transaction=true) if statements %}
{% endmacro %}
