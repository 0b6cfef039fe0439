{# CREATE VIEW must be alone in its batch, and takes neither a database name nor an OPTION clause. #}
{% macro fabricscd__create_view_as(relation, sql) -%}
  {%- if fabricscd_has_contract() -%}
    {%- do get_assert_columns_equivalent(sql) -%}
  {%- endif -%}
  {%- set query = dbt.scd_query_parts(sql) -%}
  {%- do dbt.scd_refuse_time_travel(query.option) -%}
  {%- set head = fabricscd_create_or_alter() ~ ' view ' ~ fabricscd_local(relation) ~ ' as\n' -%}
{{ fabricscd_use(relation.database) }}
{{ fabricscd_terminated(config.get('sql_header')) }}
{{ dbt.scd_exec_sql(head ~ fabricscd_flat_query(query)) }};
{%- endmacro %}


{% macro fabricscd_build_view(run) %}
  {% set create, existing = get_create_view_as_sql(run.relation, sql), run.existing %}
  {% if not existing or existing.is_view and fabricscd_alters_in_place(create) %}
    {{ return(fabricscd_publish(run, [create])) }}
  {% endif %}
  {% set columns = get_column_schema_from_query(sql, config.get('sql_header')) if existing.is_table else none %}
  {% set way = fabricscd_make_way(run, columns) %}
  {% do fabricscd_publish(run, way.before + [fabricscd_terminated(create)] + way.after) %}
{% endmacro %}


{# False on Babelfish, and of a project's own macro that can only create. #}
{% macro fabricscd_alters_in_place(create) %}
  {% set first = modules.re.search('(?i)\\bcreate\\s+(or\\s+alter\\s+)?(view|function)\\b', create) %}
  {{ return(first is not none and first.group(1) is not none) }}
{% endmacro %}
