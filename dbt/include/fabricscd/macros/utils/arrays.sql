{% macro fabricscd__array_construct(inputs, data_type) %}{{ fabricscd_refuse_arrays() }}{% endmacro %}
{% macro fabricscd__array_append(array, new_element) %}{{ fabricscd_refuse_arrays() }}{% endmacro %}
{% macro fabricscd__array_concat(array_1, array_2) %}{{ fabricscd_refuse_arrays() }}{% endmacro %}


{% macro fabricscd_refuse_arrays() %}
  {% if execute %}
    {% do exceptions.raise_compiler_error('T-SQL has no arrays. JSON_ARRAY and JSON_MODIFY build lists as text.') %}
  {% endif %}
{% endmacro %}
