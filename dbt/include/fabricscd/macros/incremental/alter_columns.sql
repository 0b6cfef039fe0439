{#
  Statements that give each `column` of `changes` its `type`, and make it `nullable`, as a snapshot's are altered.
  Its protection and its statistics stay.
#}
{% macro fabricscd_change_columns_statements(relation, changes) %}
  {% if not changes %}
    {{ return([]) }}
  {% endif %}
  {% set table, protection = fabricscd_local(relation), fabricscd_protection_of(relation) %}
  {% set ties, alterations, statistics, afterwards = fabricscd_column_ties(relation), [], [], [] %}
  {% for change in changes %}
    {% set column, is_in_place = change.column, fabricscd_changes_in_place(change) %}
    {% set masks = protection.masks | selectattr('column_name', 'eq', column.name) | list %}
    {% set own_ties = ties | selectattr('column_name', 'eq', column.name) | list %}
    {% do fabricscd_refuse_obstacle(relation, change, is_in_place, protection, own_ties) %}
    {% do alterations.append({'action': 'widen' if is_in_place else 'rebuild', 'column': {
      'name': column.name, 'target': column.quoted, 'type': change.type, 'is_required': not change.nullable,
      'stored': {'type': fabricscd_type_of(column)},
    }}) %}
    {# ALTER COLUMN drops a mask. #}
    {% for mask in masks %}
      {% do afterwards.append(dbt.scd_add_mask_sql(table, mask, column.quoted)) %}
    {% endfor %}
    {% for name in own_ties | selectattr('kind', 'eq', 'statistics') | map(attribute='name') %}
      {% do statistics.append(name) %}
      {% do afterwards.append(
        'create statistics ' ~ adapter.quote(name) ~ ' on ' ~ table ~ ' (' ~ column.quoted ~ ') with fullscan'
      ) %}
    {% endfor %}
  {% endfor %}
  {% set owner = {'probe': fabricscd_server(), 'query_tag': config.get('query_tag'), 'meta_names': {}} %}
  {{ return(
    ['declare @scd__widening int;'] + dbt.scd_alter_sql(owner, table, alterations, statistics)
    + dbt.scd_each_exec_sql(afterwards)
  ) }}
{% endmacro %}


{# The keys, and the statistics of one column that a user made, each with the name of a column that it covers. #}
{% macro fabricscd_column_ties(relation) %}
  {% set id = fabricscd_object_id_sql(relation) %}
  {% set query %}
    select ties.kind, ties.name, c.name as column_name
    from (
      select 'key' as kind, k.name, i.column_id
      from sys.key_constraints as k
      join sys.index_columns as i on i.object_id = k.parent_object_id and i.index_id = k.unique_index_id
      where k.parent_object_id = {{ id }}
      union all
      select 'key', object_name(constraint_object_id), parent_column_id
      from sys.foreign_key_columns where parent_object_id = {{ id }}
      {% if not adapter.is_babelfish() %}
      union all
      select 'statistics', s.name, max(m.column_id)
      from sys.stats as s join sys.stats_columns as m on m.object_id = s.object_id and m.stats_id = s.stats_id
      where s.object_id = {{ id }} and s.user_created = 1
      group by s.name having count(*) = 1
      {% endif %}
    ) as ties
    join {{ fabricscd_columns_view() }} as c on c.object_id = {{ id }} and c.column_id = ties.column_id
  {% endset %}
  {{ return(fabricscd_read_catalog('column_ties', relation.database, query).rows | list) }}
{% endmacro %}


{# Babelfish's ALTER COLUMN leaves nullability as it is. #}
{% macro fabricscd_changes_in_place(change) %}
  {% set column, old = change.column, fabricscd_type_of(change.column) %}
  {% if change.get('is_rebuild') or column.is_identity
      or adapter.is_babelfish() and change.nullable != column.is_nullable %}
    {{ return(false) }}
  {% endif %}
  {% set is_wider = dbt.scd_common_type(old, change.type) == change.type %}
  {{ return(old.id == change.type.id or is_wider and dbt.scd_widens_in_place(old, change.type)) }}
{% endmacro %}


{% macro fabricscd_refuse_obstacle(relation, change, is_in_place, protection, ties) %}
  {% set column, keys = change.column, ties | selectattr('kind', 'eq', 'key') | join(', ', 'name') %}
  {% set is_protected = column.name in (protection.masks + protection.permissions) | map(attribute='column_name') %}
  {% set is_required = not column.is_nullable and not change.nullable and fabricscd_has_contract() %}
  {% for _, obstacle in [
    [column.cluster_position, 'it is in `cluster_by`'],
    [keys and not (is_in_place and column.is_string()), 'it is in the key ' ~ keys],
    [is_protected and not is_in_place, 'that would drop its mask or its permissions'],
    [is_required and not is_in_place, "that would drop the contract's NOT NULL"],
  ] | selectattr(0) %}
    {% do exceptions.raise_compiler_error(
      'The column `' ~ column.name ~ '` of ' ~ relation ~ ' must become ' ~ ('nullable ' if change.nullable
      and not column.is_nullable else '') ~ change.type.sql ~ ', but ' ~ obstacle ~ '. Nothing was changed. '
      ~ 'Cast it to ' ~ column.data_type ~ ', or run with --full-refresh.'
    ) %}
  {% endfor %}
{% endmacro %}


{# The caller's type may be narrower. It keeps the old type's id, so values are not cast, and one too long fails. #}
{% macro fabricscd__alter_column_type(relation, column_name, new_column_type) %}
  {% if not execute %}
    {{ return('') }}
  {% endif %}
  {% set column = dbt.scd_listed_columns('column_name', [column_name], adapter.get_columns_in_relation(relation))[0] %}
  {% set type = dict(fabricscd_type_of(column), sql=api.Column.translate_type(new_column_type), collation=none) %}
  {% set change = {'column': column, 'type': type, 'nullable': true, 'is_rebuild': true} %}
  {% do fabricscd_alter_table(relation, fabricscd_change_columns_statements(relation, [change])) %}
{% endmacro %}


{% macro fabricscd__alter_relation_add_remove_columns(relation, add_columns, remove_columns) %}
  {% set alter, statements = 'alter table ' ~ relation.render(), [] %}
  {% for column in add_columns or [] %}
    {% do statements.append(alter ~ ' add ' ~ column.quoted ~ ' ' ~ column.data_type ~ ' null;') %}
  {% endfor %}
  {% for column in remove_columns or [] %}
    {% do statements.append(alter ~ ' drop column ' ~ column.quoted ~ ';') %}
  {% endfor %}
  {% do fabricscd_alter_table(relation, statements) %}
{% endmacro %}


{# Inside the model's transaction, so that a failed increment leaves the columns as they were. #}
{% macro fabricscd_alter_table(relation, statements) %}
  {% do fabricscd_send(relation, statements | join('\n'), 'alter_table', in_transaction=true) if statements %}
{% endmacro %}
