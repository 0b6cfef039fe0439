{% materialization incremental, adapter='fabricscd' %}
  {% set relation = this.incorporate(type='table') %}
  {% set strategy = fabricscd_incremental_strategy() %}
  {% set existing = fabricscd_start() %}
  {% set rebuild = not existing or not existing.is_table or should_full_refresh() %}
  {% if rebuild %}
    {% do fabricscd_replace_table(relation, existing) %}
  {% else %}
    {% do fabricscd_add_increment(relation, strategy) %}
  {% endif %}
  {{ return(fabricscd_finish(relation, replaced=rebuild)) }}
{% endmaterialization %}
