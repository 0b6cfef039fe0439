{# Babelfish's sp_rename needs its third argument. #}
{% macro fabric__rename_relation(from_relation, to_relation) %}
  {% call statement('rename_relation') %}
    exec sp_rename '{{ from_relation.schema }}.{{ from_relation.identifier }}', '{{ to_relation.identifier }}', 'OBJECT'
  {% endcall %}
{% endmacro %}

{% macro fabric__atomic_replace_sql(target, existing, intermediate, create_sql) %}
  {{ dbt.fabric__atomic_replace_sql(target, existing, intermediate, create_sql ~ ';').rstrip('; \n') }}, 'OBJECT';
{% endmacro %}
