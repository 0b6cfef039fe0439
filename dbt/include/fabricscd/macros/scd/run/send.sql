{# Sends one batch outside any transaction of dbt's, and returns the rows of its first result. #}
{% macro scd_fetch(sql) %}
  {{ return(adapter.execute(sql, auto_begin=false, fetch=true)[1].rows) }}
{% endmacro %}
