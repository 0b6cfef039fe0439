{% macro scd_require_dbt_1() %}
  {% if dbt_version.split('.')[0] | int >= 2 %}
    {% do exceptions.raise_compiler_error(
      'The fabricscd package does not run on dbt 2 (this is ' ~ dbt_version ~ '), which splits its batches and '
      ~ 'ignores its transactions. Use dbt Core 1.9 or later, below 2.0.'
    ) %}
  {% endif %}
{% endmacro %}
