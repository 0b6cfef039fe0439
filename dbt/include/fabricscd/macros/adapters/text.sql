{# Views, renames and the catalog work on the current database only. #}
{% macro fabricscd_use(database) -%}
  use {{ adapter.quote(database or target.database) }};
{%- endmacro %}


{# dbt-fabric's name for the same, which projects call in their hooks. #}
{% macro get_use_database_sql(database) -%}
  {{ fabricscd_use(database.strip('"[]') if database else none) }}
{%- endmacro %}


{% macro fabricscd_quoted_names(columns) -%}
  {{ columns | map(attribute='quoted') | join(', ') }}
{%- endmacro %}
