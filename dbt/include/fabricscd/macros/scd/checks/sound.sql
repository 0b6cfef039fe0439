{# Fails with one row for each version and each rule of history that it breaks. #}
{% test scd_sound(model, allow_gaps=true) -%}
  {#- While dbt parses a test, it offers only the macros that the test calls by name. -#}
  {%- if execute -%}
    {%- set scd = dbt if dbt.scd_quote else fabricscd -%}
    {%- if allow_gaps is not boolean -%}
      {%- do scd.scd_refuse('`allow_gaps` must be true or false, not `' ~ allow_gaps ~ '`.') -%}
    {%- endif -%}
    {%- set history = dict(scd.scd_history(scd.scd_tested_relation(model)), rows=model) -%}
    {%- set key = scd.scd_history_parts(history, history.unique_key) -%}
select broken_rule,
    {%- for part in key %} {{ part.alias }} as {{ part.sql if part.column else 'key_' ~ loop.index }},{% endfor %}
    {{ history.meta.valid_from.quoted }}, {{ history.meta.valid_to.quoted }}, {{ history.meta.scd_id.quoted }}
from {{ scd.scd_history_faults_sql(history, key, scd.scd_history_rules(history, allow_gaps)) }}
  {%- endif -%}
{%- endtest %}


{# The relation that a generic test is `given`. With a `where` config, that is the text of a subquery. #}
{% macro scd_tested_relation(given) %}
  {% set node = graph.nodes.get(model.attached_node) if given is string else none %}
  {{ return(ref(node.package_name, node.name) if node else given) }}
{% endmacro %}
