{% macro fabricscd__get_columns_in_relation(relation) %}
  {% if relation.identifier.startswith('#') %}
    {{ return(adapter.get_column_schema_from_query('select * from ' ~ adapter.quote(relation.identifier))) }}
  {% endif %}
  {{ return(fabricscd_columns_of([relation])[0]) }}
{% endmacro %}


{# One list of columns for each of `relations`, which share a database, in one round trip. #}
{% macro fabricscd_columns_of(relations) %}
  {% set query %}
    {% for relation in relations %}
    select
      {{ loop.index0 }} as relation_index, c.column_id, c.name, {{ fabricscd_type_name_sql() }} as type_name,
      c.max_length, c.precision, c.scale, c.is_nullable, c.collation_name, c.is_identity,
      {{ fabricscd_cluster_position_sql('c') }} as cluster_position
    from {{ fabricscd_columns_view() }} as c
    left join sys.types as t on t.user_type_id = c.user_type_id
    where c.object_id = {{ fabricscd_object_id_sql(relation) }}
    {{ 'order by relation_index, column_id' if loop.last else 'union all' }}
    {% endfor %}
  {% endset %}
  {% set columns = [] %}
  {% for relation in relations %}{% do columns.append([]) %}{% endfor %}
  {% for row in fabricscd_read_catalog('get_columns_in_relation', relations[0].database, query) %}
    {% do columns[row[0] | int].append(api.Column.from_catalog(*row.values()[2:])) %}
  {% endfor %}
  {{ return(columns) }}
{% endmacro %}


{# `sys.types` hides a type on which one has no permission, and on Babelfish that of HASHBYTES. #}
{% macro fabricscd_type_name_sql() -%}
coalesce(t.name, {% if not adapter.is_fabric() %}replace(type_name(c.system_type_id), 'bbf_', ''), {% endif %}'unknown')
{%- endmacro %}


{% macro fabricscd__get_empty_subquery_sql(select_sql, select_sql_header=none) -%}
  {{ select_sql_header or '' }}
  {{ fabricscd_select_from(select_sql, 'dbt_query', 'select * from dbt_query where 1 = 0') }}
{%- endmacro %}


{% macro fabricscd__get_columns_in_query(select_sql) %}
  {{ return(get_column_schema_from_query(select_sql) | map(attribute='name') | list) }}
{% endmacro %}
