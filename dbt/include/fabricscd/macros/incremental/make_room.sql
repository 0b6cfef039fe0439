{#
  Statements after which `relation` takes the rows of `staging` whole, by the rules that widen a snapshot's columns.
  `pairs` holds each stored column with its new one, and `left_empty` the stored ones that get no value.
  What `staging` itself needs is done at once, outside the transaction.
#}
{% macro fabricscd_make_room_statements(relation, staging, pairs, left_empty) %}
  {% set needs_nulls = fabricscd_columns_needing_nulls(staging, pairs, left_empty) %}
  {% set changes = [] %}
  {% for old, new in pairs + zip(left_empty, left_empty) | list %}
    {% set type = fabricscd_wider_type(relation, old, new) %}
    {% set plain = old.name in needs_nulls or old.is_identity and old not in left_empty %}
    {% if type or plain %}
      {% set nullable = plain or old.is_nullable %}
      {% do changes.append({'column': old, 'type': type or fabricscd_type_of(old), 'nullable': nullable}) %}
    {% endif %}
    {% if old.is_string() and new.family in ('integer', 'decimal', 'bit') %}
      {# T-SQL would compare the two as numbers, and take the key 7 for '007'. #}
      {% set to_text = fabricscd_rebuild_column_statements(staging, new, type or fabricscd_type_of(old)) %}
      {% do fabricscd_send(staging, to_text | join('\n'), 'stage_as_text') %}
    {% endif %}
  {% endfor %}
  {{ return(fabricscd_change_columns_statements(relation, changes)) }}
{% endmacro %}


{# The type that `old` needs to hold the values of `new` too, or none if it does already. #}
{% macro fabricscd_wider_type(relation, old, new) %}
  {% if (old.data_type, old.collation_name) == (new.data_type, new.collation_name) %}
    {{ return(none) }}
  {% endif %}
  {% set server = fabricscd_server() %}
  {% set stored = dbt.scd_storable_type(server, fabricscd_type_of(old)) %}
  {% set type = dbt.scd_common_type(stored, dbt.scd_storable_type(server, fabricscd_type_of(new))) %}
  {% if not type %}
    {% do exceptions.raise_compiler_error(
      'The column `' ~ old.name ~ '` is ' ~ old.data_type ~ ' in ' ~ relation ~ ' and ' ~ new.data_type
      ~ ' in the model, and no type holds both. Nothing was changed. Cast it to ' ~ old.data_type
      ~ ', or run with --full-refresh.'
    ) %}
  {% endif %}
  {{ return(none if type.id == stored.id else type) }}
{% endmacro %}


{% macro fabricscd_type_of(column) %}
  {% set size = column.numeric_precision if column.is_numeric() else column.char_size %}
  {{ return(dbt.scd_type(column.dtype, size, column.numeric_scale, column.collation_name)) }}
{% endmacro %}


{# The names of the NOT NULL columns that NULLs arrive for. Only a contract makes NOT NULL a rule. #}
{% macro fabricscd_columns_needing_nulls(staging, pairs, left_empty) %}
  {% if fabricscd_has_contract() %}
    {{ return([]) }}
  {% endif %}
  {% set names = left_empty | rejectattr('is_nullable') | rejectattr('is_identity') | map(attribute='name') | list %}
  {% set doubtful, counts = [], [] %}
  {% for old, new in pairs if new.is_nullable and not old.is_nullable %}
    {% do doubtful.append(old.name) %}
    {% do counts.append('max(case when ' ~ new.quoted ~ ' is null then 1 else 0 end) as c' ~ loop.index) %}
  {% endfor %}
  {% if doubtful %}
    {% set query = 'select ' ~ counts | join(', ') ~ ' from ' ~ staging.render() ~ ' ' ~ fabricscd_option_sql() %}
    {% set found = run_query(query).rows[0] %}
    {% for name in doubtful %}
      {% do names.append(name) if found[loop.index0] %}
    {% endfor %}
  {% endif %}
  {{ return(names) }}
{% endmacro %}


{# For `adapter.expand_target_column_types`, which custom materializations call. #}
{% macro fabricscd_expand_text(goal, relation) %}
  {% set changes = [] %}
  {% set stored, staged = adapter.get_columns_in_relation(relation), adapter.get_columns_in_relation(goal) %}
  {% for old, new in fabricscd_compare_columns(stored, staged).pairs if old.is_string() and new.is_string() %}
    {% set type = fabricscd_wider_type(relation, old, new) %}
    {% do changes.append({'column': old, 'type': type, 'nullable': old.is_nullable}) if type %}
  {% endfor %}
  {% do fabricscd_alter_table(relation, fabricscd_change_columns_statements(relation, changes)) %}
{% endmacro %}
