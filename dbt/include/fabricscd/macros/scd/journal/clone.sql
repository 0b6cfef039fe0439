{# `dbt clone` takes a history's journal along. #}

{# Statements that give the journal of the history `spec`, if it has one, to the backup that the history becomes. #}
{% macro scd_retire_journal_sql(spec, backup) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set statements, kept = [], scd.scd_journal_tables(dict(spec, identifier=backup)) %}
  {% for name, table in scd.scd_journal_tables(spec).items() %}
    {% do statements.append(scd.scd_if_exists_sql(table, scd.scd_rename_table_sql(table.local, kept[name]))) %}
  {% endfor %}
  {{ return(statements) }}
{% endmacro %}


{# Statements that clone the journal of the history `original`, if it has one, for its clone `spec`. #}
{% macro scd_clone_journal_sql(spec, original) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set statements, sources = [], scd.scd_journal_tables(original) %}
  {% for name, table in scd.scd_journal_tables(spec).items() %}
    {% do statements.append(scd.scd_if_exists_sql(
      sources[name], scd.scd_copy_table_sql({'fabric': true}, table.local, sources[name].local)
    )) %}
  {% endfor %}
  {{ return(statements) }}
{% endmacro %}


{% macro scd_if_exists_sql(table, statement) -%}
  {%- set scd = dbt if dbt.scd_quote else fabricscd -%}
if object_id({{ scd.scd_literal(table.local) }}) is not null {{ scd.scd_exec_sql(statement) }};
{%- endmacro %}
