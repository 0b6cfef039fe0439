{% macro fabricscd__persist_docs(relation, model, for_relation, for_columns) %}
  {% if (for_relation and config.persist_relation_docs()) or (for_columns and config.persist_column_docs()) %}
    {% do exceptions.warn('`persist_docs` has no effect on ' ~ relation ~ ': Fabric Warehouse stores no comments.') %}
  {% endif %}
{% endmacro %}
