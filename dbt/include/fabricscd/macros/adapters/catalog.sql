{% macro fabricscd__get_catalog(information_schema, schemas) %}
  {% set conditions = [] %}
  {% for schema in schemas %}
    {% do conditions.append(fabricscd_has_name('s', schema)) %}
  {% endfor %}
  {{ return(fabricscd_catalog(information_schema.database, conditions)) }}
{% endmacro %}


{% macro fabricscd__get_catalog_relations(information_schema, relations) %}
  {% set conditions = [] %}
  {% for relation in relations %}
    {% do conditions.append(
      fabricscd_has_name('s', relation.schema) ~ ' and ' ~ fabricscd_has_name('o', relation.identifier)
    ) %}
  {% endfor %}
  {{ return(fabricscd_catalog(information_schema.database, conditions)) }}
{% endmacro %}


{# dbt asks for some names in lower case. #}
{% macro fabricscd_has_name(alias, name) -%}
  lower({{ alias }}.name) = lower({{ dbt.scd_literal(name) }})
{%- endmacro %}


{% macro fabricscd_catalog(database, conditions) %}
  {% set query %}
    select
      {{ dbt.scd_literal(database) }} as table_database,
      s.name as table_schema,
      o.name as table_name,
      case o.type when 'U' then 'BASE TABLE' else 'VIEW' end as table_type,
      null as table_comment,
      principal.name as table_owner,
      c.name as column_name,
      row_number() over (partition by o.object_id order by c.column_id) as column_index,
      {{ fabricscd_type_name_sql() }} as column_type,
      null as column_comment
    from sys.objects as o
    join sys.schemas as s on s.schema_id = o.schema_id
    join sys.columns as c on c.object_id = o.object_id
    left join sys.types as t on t.user_type_id = c.user_type_id
    left join sys.database_principals as principal on principal.principal_id = s.principal_id
    where o.type in ('U', 'V')
      and ({{ conditions | join('\n        or ') }})
    order by table_schema, table_name, column_index
  {% endset %}
  {{ return(fabricscd_read_catalog('catalog', database, query)) }}
{% endmacro %}
