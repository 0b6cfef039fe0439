{% macro fabricscd_has_contract() %}
  {% set contract = config.get('contract') %}
  {{ return(contract and contract.enforced) }}
{% endmacro %}


{# As in dbt's own check, sizes do not count: an int meets a contract for bigint. #}
{% macro fabricscd__format_column(column) %}
  {{ return({'name': column.name, 'data_type': column.dtype, 'formatted': column.name ~ ' ' ~ column.family}) }}
{% endmacro %}
