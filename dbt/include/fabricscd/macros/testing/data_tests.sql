{% macro fabricscd__get_test_sql(main_sql, fail_calc, warn_if, error_if, limit) -%}
  {%- set verdict -%}
select
  {{ fail_calc }} as failures,
  case when {{ fail_calc }} {{ warn_if }} then 'true' else 'false' end as should_warn,
  case when {{ fail_calc }} {{ error_if }} then 'true' else 'false' end as should_error
from dbt_internal_test
  {%- endset -%}
  {{ fabricscd_select_from(
    main_sql if limit is none else get_limit_subquery_sql(main_sql, limit), 'dbt_internal_test', verdict
  ) }}
{%- endmacro %}


{# T-SQL has no TRUE and FALSE, but reads them as bits in quotes. #}
{% macro fabricscd__test_accepted_values(model, column_name, values, quote=True) %}
  {% set spelled = [] %}
  {% for value in values %}
    {% do spelled.append("'" ~ value ~ "'" if not quote and value | string | lower in ('true', 'false') else value) %}
  {% endfor %}
  {{ return(dbt.default__test_accepted_values(model, column_name, spelled, quote)) }}
{% endmacro %}
