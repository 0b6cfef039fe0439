{# Other tables' foreign keys that point at `relation` or, given a schema, at any table in it. #}
{% macro fabricscd_foreign_keys_to(relation) %}
  {% set query %}
    select
      k.object_id as key_id, k.name as key_name, s.name as schema_name, child.name as table_name,
      child_column.name as column_name, parent_column.name as parent_column_name
    from sys.foreign_keys as k
    join sys.objects as child on child.object_id = k.parent_object_id
    join sys.schemas as s on s.schema_id = child.schema_id
    join sys.objects as parent on parent.object_id = k.referenced_object_id
    join sys.foreign_key_columns as pair on pair.constraint_object_id = k.object_id
    join sys.columns as child_column
      on child_column.object_id = child.object_id and child_column.column_id = pair.parent_column_id
    join sys.columns as parent_column
      on parent_column.object_id = parent.object_id and parent_column.column_id = pair.referenced_column_id
    where child.object_id <> parent.object_id
      {% if relation.identifier %}and k.referenced_object_id = {{ fabricscd_object_id_sql(relation) }}
      {% else %}and schema_name(parent.schema_id) = {{ dbt.scd_literal(relation.schema) }}{% endif %}
    order by k.object_id, pair.constraint_column_id
  {% endset %}
  {% set keys = [] %}
  {% for _, rows in fabricscd_read_catalog('foreign_keys', relation.database, query).rows | groupby('key_id') %}
    {% do keys.append({
      'name': rows[0].key_name,
      'table': api.Relation.create(relation.database, rows[0].schema_name, rows[0].table_name).quote(true, true, true),
      'columns': rows | map(attribute='column_name') | list,
      'parent_columns': rows | map(attribute='parent_column_name') | list,
    }) %}
  {% endfor %}
  {{ return(keys) }}
{% endmacro %}


{% macro fabricscd_drop_key_sql(key) -%}
  alter table {{ key.table }} drop constraint {{ adapter.quote(key.name) }};
{%- endmacro %}


{% macro fabricscd_restore_foreign_key_sql(key, parent) -%}
  {%- set definition -%}
    constraint {{ adapter.quote(key.name) }} foreign key ({{ get_quoted_csv(key.columns) }}) {# -#}
    references {{ parent.include(database=false).render() }} ({{ get_quoted_csv(key.parent_columns) }})
  {%- endset -%}
  {{ fabricscd_add_key_sql(key.table, definition) }}
{%- endmacro %}


{#
  What surrounds a table's rebuild: `drop` removes its `own` keys and those that point at it, which would
  stop it from being emptied or dropped, and `add` sets the contract's keys and restores the others.
#}
{% macro fabricscd_key_statements(relation, existing, own) %}
  {% set pointing_here = fabricscd_foreign_keys_to(existing) if own else [] %}
  {% set drop, add = [], [] %}
  {% for key in (adapter.render_contract_keys(model) if fabricscd_has_contract() else []) %}
    {% do add.append(fabricscd_add_key_sql(relation, key)) %}
  {% endfor %}
  {% for key in pointing_here %}
    {% do drop.append(fabricscd_drop_key_sql(key)) %}
    {% do add.append(fabricscd_restore_foreign_key_sql(key, relation)) %}
  {% endfor %}
  {% for name in own %}
    {% do drop.append(fabricscd_drop_key_sql({'table': existing, 'name': name})) %}
  {% endfor %}
  {{ return({'drop': drop, 'add': add}) }}
{% endmacro %}


{#
  The table's `key_names`, and on Fabric whether it `has_policy` of row-level security, in one round trip.
  Foreign keys come first, since one may point at the table's own primary key.
#}
{% macro fabricscd_ties_of(table) %}
  {% set query %}
    select 1 as place, name from sys.foreign_keys where parent_object_id = {{ fabricscd_object_id_sql(table) }}
    union all
    select 2, name from sys.key_constraints where parent_object_id = {{ fabricscd_object_id_sql(table) }}
    {% if adapter.is_fabric() %}union all select 0, null from {{ fabricscd_policies_on_sql(table) }}{% endif %}
    order by place
  {% endset %}
  {% set rows = fabricscd_read_catalog('keys', table.database, query).rows %}
  {{ return({
    'key_names': rows | selectattr('place') | map(attribute='name') | list,
    'has_policy': 0 in rows | map(attribute='place'),
  }) }}
{% endmacro %}
