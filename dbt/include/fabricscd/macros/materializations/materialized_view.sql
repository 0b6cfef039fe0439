{% materialization materialized_view, adapter='fabricscd' %}
  {% do exceptions.raise_compiler_error(
    'Fabric Warehouse has no materialized views. Materialize ' ~ model.name ~ ' as a table or as incremental.'
  ) %}
{% endmaterialization %}
