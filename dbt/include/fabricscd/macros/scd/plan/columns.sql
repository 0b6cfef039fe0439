{#
  The query's columns, each paired with its stored one:

    type     holds the values of both
    read     the source's value in that type; `prior` is the history's
    same     a template that compares two such values exactly
    target   the quoted name in the history after the run; `alias` is the one in the engine's own queries
#}
{% macro scd_plan_columns(history, described) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set meta_names = history.meta_names.values() | map('lower') | list %}
  {% set stored_as = scd.scd_pair_columns(described, history.data) %}
  {% set renamed = scd.scd_plan_renames(history, described) %}
  {% set pairings, columns = {}, [] %}
  {% for column in described %}
    {% set stored, folded = renamed.get(column.name) or stored_as.get(column.name), column.name | lower %}
    {% set stored = none if column.name not in renamed and stored in renamed.values() else stored %}
    {% if folded in meta_names %}
      {% do scd.scd_refuse_config(
        'The query selects `' ~ column.name ~ '`, which is the name of a meta column. '
        ~ 'Give it another name, or rename the meta column with `snapshot_meta_column_names`.'
      ) %}
    {% endif %}
    {% set pair = (column.type.id, stored and stored.type.id) %}
    {% if pair not in pairings %}
      {% do pairings.update({pair: scd.scd_pair_types(history.probe, column, stored)}) %}
    {% endif %}
    {% set pairing = pairings[pair] %}
    {% do columns.append({
      'name': column.name, 'quoted': column.quoted, 'nullable': column.nullable, 'source_type': column.type,
      'stored': stored, 'type': pairing.type, 'same': pairing.same,
      'target': stored.quoted if stored and column.name not in renamed else column.quoted,
      'alias': 'scd__column_' ~ loop.index if folded[:5] == 'scd__' or folded == 'dbt_change_type' else column.quoted,
      'read': pairing.read.format(column.quoted), 'prior': pairing.prior.format(stored and stored.quoted),
    }) %}
  {% endfor %}
  {{ return(columns) }}
{% endmacro %}


{# The stored columns that `renamed` has yet to rename, by their names in the query. #}
{% macro scd_plan_renames(history, described) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set renames = {} %}
  {% for old, new in history.settings.renamed.items() if history.probe.exists %}
    {% set before, after = scd.scd_find_column(old, history.data), scd.scd_find_column(new, history.data) %}
    {% if before and (not after or after is sameas before) %}
      {% set column = scd.scd_find_column(new, described) or scd.scd_refuse_unknown_column('renamed', new, described) %}
      {% do renames.update({column.name: before}) if column.name != before.name %}
    {% elif not after %}
      {% do scd.scd_refuse_config('`renamed` names `' ~ old ~ '`, but ' ~ history.label ~ ' has no such column.') %}
    {% elif before and not scd.scd_find_column(old, described) %}
      {% do scd.scd_refuse(
        '`renamed` cannot rename `' ~ old ~ '`, since ' ~ history.label ~ ' has `' ~ new ~ '` already. '
        ~ 'To join the two, run this first: `'
        ~ scd.scd_join_columns_sql(history, before, after) ~ '`'
      ) %}
    {% endif %}
  {% endfor %}
  {{ return(renames) }}
{% endmacro %}


{# The statements by which a user moves the values of the stored column `old` into `new`, which may have to grow. #}
{% macro scd_join_columns_sql(history, old, new) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set type = scd.scd_common_type(new.type, old.type) or new.type %}
  {% set widening = 'alter table ' ~ history.table ~ ' alter column ' ~ new.quoted ~ ' '
    ~ scd.scd_column_type_sql(history.probe, type) ~ '; ' %}
  {{ return(
    (widening if type.id != new.type.id else '')
    ~ 'update ' ~ history.table ~ ' set ' ~ new.quoted ~ ' = ' ~ old.quoted ~ ' where ' ~ new.quoted ~ ' is null; '
    ~ 'alter table ' ~ history.table ~ ' drop column ' ~ old.quoted ~ ';'
  ) }}
{% endmacro %}


{% macro scd_pair_types(probe, column, stored) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set type = scd.scd_storable_type(probe, column.type, stored and stored.type) %}
  {% if type.family == 'other' %}
    {% do scd.scd_refuse(
      'The column `' ~ column.name ~ '` has the type ' ~ type.name ~ ', which a snapshot cannot compare. '
      ~ 'Cast it to varchar or varbinary.'
    ) %}
  {% elif stored %}
    {% set type = scd.scd_common_type(scd.scd_storable_type(probe, stored.type), type) or scd.scd_refuse(
      'The column `' ~ column.name ~ '` is ' ~ stored.type.sql ~ ' in the history and ' ~ column.type.sql
      ~ ' in the query, and no type holds both. Cast it back to ' ~ stored.type.sql
      ~ ', or select it under a new name, which starts a new column.'
    ) %}
  {% endif %}
  {{ return({
    'type': type, 'same': scd.scd_same_sql('{0}', '{1}', type), 'read': scd.scd_convert_sql('{0}', column.type, type),
    'prior': scd.scd_convert_sql('{0}', stored.type, type) if stored else scd.scd_null_sql(type),
  }) }}
{% endmacro %}


{# The meta columns by role, shaped like the others. `is_deleted` is there only if it is in use. #}
{% macro scd_plan_meta_columns(history) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set meta = {} %}
  {% for role, name in history.meta_names.items() if role in history.meta or history.hard_deletes == 'new_record' %}
    {% set stored = history.meta.get(role) if history.probe.exists else none %}
    {% set target, type = stored.quoted if stored else scd.scd_quote(name), scd.scd_meta_type(role, stored) %}
    {% set prior = stored and (scd.scd_instant_sql(target, stored.type, true) if type.family == 'moment'
      else scd.scd_convert_sql(target, stored.type, type)) %}
    {% do meta.update({
      role: {'name': name, 'stored': stored, 'type': type, 'target': target, 'alias': target, 'prior': prior}
    }) %}
  {% endfor %}
  {{ return(meta) }}
{% endmacro %}


{# A time column that holds more than datetime2(6) stays as it is, since narrowing it would change closed versions. #}
{% macro scd_meta_type(role, stored) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set is_time = role not in ('scd_id', 'is_deleted') %}
  {% set type = scd.scd_type('datetime2', none, 6) if is_time
    else scd.scd_type('varchar', 32 if role == 'scd_id' else 5, none, stored and stored.type.collation) %}
  {% if not stored or is_time and stored.type.family == 'text' %}
    {{ return(type) }}
  {% elif role == 'is_deleted' and stored.type.name == 'bit' %}
    {{ return(stored.type) }}
  {% elif stored.type.family != type.family %}
    {% do scd.scd_refuse(
      'The meta column `' ~ stored.name ~ '` is ' ~ stored.type.sql ~ ' in the history, but must be '
      ~ ('a date or a time' if is_time else 'text') ~ '. To keep this table as it is, give the snapshot another name '
      ~ 'and load the table into it with `scd_import`.'
    ) %}
  {% endif %}
  {{ return(scd.scd_common_type(stored.type, type)) }}
{% endmacro %}
