{% macro fabricscd__current_timestamp() -%}
  cast(sysutcdatetime() as datetime2(6))
{%- endmacro %}


{% macro fabricscd__current_timestamp_backcompat() -%}
  {{ current_timestamp() }}
{%- endmacro %}
