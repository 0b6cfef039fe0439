{#
  The engine's three building blocks, under the names by which a project overrides them.
  An override can call the original as `dbt.fabricscd__...`, or `fabricscd.fabricscd__...` in the package.
#}

{% macro fabricscd__snapshot_staging_table(strategy, source_sql, target_relation) -%}
  {%- set scd = dbt if dbt.scd_quote else fabricscd -%}
with
{{ scd[strategy.builder](strategy.plan, scd.scd_read_query(source_sql), strategy.since) }}
select * from scd__changes
{%- endmacro %}


{% macro fabricscd__snapshot_merge_sql(target, source, insert_cols) %}
  {# Reading a stored result clears it. #}
  {% set sql = load_result('scd__merge').response | string %}
  {% do store_raw_result('scd__merge', sql) %}
  {{ return(sql | replace('scd__staged_rows', source)) }}
{% endmacro %}


{% macro fabricscd__snapshot_hash_arguments(args) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set parts = [] %}
  {% for arg in args %}
    {% do parts.append({'sql': 'cast(' ~ arg ~ ' as nvarchar(max))', 'type': scd.scd_type('nvarchar', -1)}) %}
  {% endfor %}
  {{ return(scd.scd_hash_sql(parts)) }}
{% endmacro %}
