{# Each run pretends to start at 23:00 on its day. A real project needs no such macro. #}
{% macro fabricscd__snapshot_get_time() -%}
  cast('{{ var("day") }} 23:00:00' as datetime2(6))
{%- endmacro %}
