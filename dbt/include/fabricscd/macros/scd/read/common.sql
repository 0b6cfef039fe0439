{# The history that a reading macro is given: a snapshot, a dimension, or any table with a key, a start and an end. #}
{% macro scd_readable(relation, needs_columns=true) %}
  {{ return((dbt if dbt.scd_quote else fabricscd).scd_history(relation, needs_columns, true)) }}
{% endmacro %}


{# The data columns, then those of the meta columns in `roles` that the table has, each once. #}
{% macro scd_shown_columns(history, roles) %}
  {% set columns = history.data | list %}
  {% for role in roles if role in history.meta and history.meta[role] not in columns %}
    {% do columns.append(history.meta[role]) %}
  {% endfor %}
  {{ return(columns) }}
{% endmacro %}


{# The columns that an argument lists, each once. #}
{% macro scd_named_columns(history, names) %}
  {% set scd, columns = dbt if dbt.scd_quote else fabricscd, {} %}
  {% for name in scd.scd_as_list(names) %}
    {% set column = scd.scd_history_column(history, name | string) %}
    {% do columns.update({column.name: column}) %}
  {% endfor %}
  {{ return(columns.values() | list) }}
{% endmacro %}


{# Refuses a history that has one of the `names` that a macro adds, or `previous_<column>` for one of `previous`. #}
{% macro scd_check_added_names(history, macro_name, names, previous=[]) %}
  {% set added = names | list %}
  {% for column in previous %}
    {% do added.append('previous_' ~ column.name | lower) %}
  {% endfor %}
  {% for column in history.data if column.name | lower in added %}
    {% do (dbt if dbt.scd_quote else fabricscd).scd_refuse(
      '`' ~ macro_name ~ '` adds a column `' ~ column.name ~ '`, which `' ~ history.name ~ '` already has. '
      ~ 'Give that column another name, or read the snapshot that the table was built from.'
    ) %}
  {% endfor %}
{% endmacro %}
