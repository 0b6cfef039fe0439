{% materialization view, adapter='fabricscd' %}
  {% set relation = this.incorporate(type='view') %}
  {% set existing = fabricscd_start() %}
  {% set drop = fabricscd_drop_sql(existing) ~ '\n' if existing else '' %}
  {% do fabricscd_publish(relation, drop ~ get_create_view_as_sql(relation, sql) | trim) %}
  {% do fabricscd_cache_replaced(relation, existing) %}
  {{ return(fabricscd_finish(relation, replaced=true)) }}
{% endmaterialization %}
