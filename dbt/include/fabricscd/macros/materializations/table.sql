{% materialization table, adapter='fabricscd' %}
  {% set relation = this.incorporate(type='table') %}
  {% set existing = fabricscd_start() %}
  {% do fabricscd_replace_table(relation, existing) %}
  {{ return(fabricscd_finish(relation, replaced=true)) }}
{% endmaterialization %}
