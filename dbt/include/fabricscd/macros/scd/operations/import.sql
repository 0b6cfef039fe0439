{#
  Makes a table of versions that something else kept into the snapshot's history. `table` may list several with the
  same columns, such as a temporal table and its history table. They are only read.
#}
{% macro scd_import(
  snapshot=none, table=none, schema=none, database=none, valid_from=none, valid_to=none, ends=none, apply=false, limit=5
) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set apply = scd.scd_applies(apply) %}
  {% do scd.scd_history_check_limit(limit) %}
  {% if ends not in (none, 'inclusive', 'exclusive') %}
    {% do scd.scd_refuse('`ends` must be inclusive or exclusive, not `' ~ ends ~ '`.') %}
  {% endif %}
  {% set target = scd.scd_history_of(scd.scd_history_spec(snapshot)) %}
  {% if target.probe.exists %}
    {% do scd.scd_refuse(
      target.label ~ ' exists already, and an import replaces no table. Rename or drop it, or give the snapshot '
      ~ 'another `alias`.'
    ) %}
  {% endif %}
  {% do scd.scd_operation_journal(scd.scd_history_or_lost(target)) %}
  {% set tables = scd.scd_import_tables(target, table, schema, database, valid_from, valid_to) %}
  {% set selected = scd.scd_try_query(target, scd.scd_node_query(target.node)).columns %}
  {% set columns = scd.scd_import_columns(target, tables, selected) %}
  {% set given = scd.scd_import_given_sql(tables, columns, target.meta_names.is_deleted) %}
  {% set key = scd.scd_import_key(target, columns, given) %}
  {% set survey = scd.scd_import_survey(target, tables, given, key, ends) %}
  {% set has_markers = scd.scd_find_column(target.meta_names.is_deleted, tables[0].columns) %}
  {% set versions = scd.scd_import_versions_sql(given, key, survey) %}
  {% set history = scd.scd_imported_history(target, columns, key, versions, has_markers) %}
  {% do scd.scd_import_refuse_faults(history, survey, limit) %}
  {% do scd.scd_report_lines(scd.scd_import_plan(history, tables, survey, selected)) %}
  {% if not apply %}
    {{ return(scd.scd_report_unapplied('import')) }}
  {% endif %}

  {% set stored = dict(history, rows=history.table) %}
  {% set statements = [
    scd.scd_import_create_sql(history),
    scd.scd_exec_sql(scd.scd_require_sound_sql(
      stored, key, 'The table changed during the import, so nothing was written. Import it again.'
    )) ~ ';',
  ] %}
  {% for each in tables %}
    {% do statements.extend(scd.scd_import_protection_sql(target, each, columns)) %}
  {% endfor %}
  {% do adapter.create_schema(api.Relation.create(target.database, target.schema)) %}
  {% do scd.scd_history_write(target, statements, [scd.scd_table_check('has_table', target.local, false)]) %}
  {% set imported = scd.scd_history_at(target) %}
  {% do scd.scd_journalled_write(imported, scd.scd_operation_journal(imported, action='import')) %}
  {% do scd.scd_report_lines(['Imported ' ~ scd.scd_report_size(stored)]) %}
{% endmacro %}


{# The names of each table, with its `columns`, and those that hold the `start` and the `end`. #}
{% macro scd_import_tables(target, table, schema, database, valid_from, valid_to) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set tables, meta = [], target.meta_names %}
  {% for name in scd.scd_names_argument('table', table) or scd.scd_refuse('`table` must name a table.') %}
    {% set names = scd.scd_names_at(target, name, schema, database) %}
    {% set columns = scd.scd_columns_of(target.probe, [names])[0]
      or scd.scd_refuse('There is no table ' ~ names.label ~ ' in ' ~ names.database ~ '.') %}
    {% do scd.scd_history_check_copyable(dict(names, columns=columns), false) %}
    {% set start = scd.scd_import_time_column(names, columns, 'valid_from', valid_from or meta.valid_from) %}
    {% set end = scd.scd_import_time_column(names, columns, 'valid_to', valid_to or meta.valid_to) %}
    {% do scd.scd_refuse('`valid_from` and `valid_to` name the same column.') if start == end %}
    {% do tables.append(dict(names, columns=columns, start=start, end=end)) %}
  {% endfor %}
  {{ return(tables) }}
{% endmacro %}


{% macro scd_import_time_column(table, columns, argument, name) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set column = scd.scd_find_column(name | string, columns) %}
  {% if not column %}
    {% do scd.scd_refuse(
      '`' ~ argument ~ '` must name a column of ' ~ table.label ~ ', which has no `' ~ name ~ '`. It has '
      ~ columns | map(attribute='name') | join(', ') ~ '.'
    ) %}
  {% elif column.type.family not in ('moment', 'text', 'exact') %}
    {% do scd.scd_refuse('`' ~ argument ~ '` must hold dates or times, but is ' ~ column.type.sql ~ '.') %}
  {% endif %}
  {{ return(column) }}
{% endmacro %}


{#
  The history's own columns, each with its `sources` in the tables. `renamed` applies. The start and the end
  stay as columns only if the snapshot has a use for them.
#}
{% macro scd_import_columns(target, tables, selected) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set first, columns, pairs = tables[0], [], [] %}
  {% for table in tables %}
    {% do pairs.append(scd.scd_pair_columns(first.columns, table.columns)) %}
    {% if not pairs[-1] | length == first.columns | length == table.columns | length %}
      {% do scd.scd_refuse(table.label ~ ' and ' ~ first.label ~ ' do not have the same columns.') %}
    {% endif %}
  {% endfor %}
  {% set config = (target.unique_key + [target.updated_at or ''] + scd.scd_as_list(target.check_cols)) | join(', ') %}
  {% for column in first.columns %}
    {% set name = scd.scd_import_name(target, first, column) %}
    {% set is_used = scd.scd_find_column(name, selected) or scd.scd_uses_column(config, {'name': name}) %}
    {% set is_meta = name | lower in target.meta_names.values() | map('lower') | list %}
    {% if not is_meta and (is_used or column not in (first.start, first.end)) %}
      {% set sources = [] %}
      {% for pair in pairs %}{% do sources.append(pair[column.name]) %}{% endfor %}
      {% do columns.append({
        'name': name, 'quoted': scd.scd_quote(name), 'type': scd.scd_import_type(target, sources), 'sources': sources,
      }) %}
    {% endif %}
  {% endfor %}
  {{ return(columns) }}
{% endmacro %}


{# A column's name in the history. One that the history would fill with something else is refused. #}
{% macro scd_import_name(target, table, column) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% for role, name in target.meta_names.items()
      if name | lower == column.name | lower and column not in (table.start, table.end) %}
    {% if role in ('valid_from', 'valid_to') or role == 'scd_id' and column.type.family != 'text' %}
      {% do scd.scd_refuse(
        'The column `' ~ column.name ~ '` of ' ~ table.label ~ ' has the name of the meta column dbt_' ~ role
        ~ ', and would be lost. Take that name out of `snapshot_meta_column_names`.'
      ) %}
    {% endif %}
  {% endfor %}
  {% for old, new in target.settings.renamed.items()
      if scd.scd_find_column(old, table.columns) == column and not scd.scd_find_column(new, table.columns) %}
    {{ return(scd.scd_unquote_name(new)) }}
  {% endfor %}
  {{ return(column.name) }}
{% endmacro %}


{% macro scd_import_type(target, sources) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set found = namespace(type=scd.scd_storable_type(target.probe, sources[0].type)) %}
  {% for source in sources %}
    {% set found.type = scd.scd_common_type(found.type, scd.scd_storable_type(target.probe, source.type)) %}
    {% if not found.type or found.type.family == 'other' %}
      {% do scd.scd_refuse(
        'The column `' ~ source.name ~ '` is ' ~ sources | map(attribute='type.sql') | unique | join(' and ')
        ~ ', which a history cannot hold. Import a view that casts it.'
      ) %}
    {% endif %}
  {% endfor %}
  {{ return(found.type) }}
{% endmacro %}


{% macro scd_import_key(target, columns, given) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% for text in target.unique_key | map('string')
      if not scd.scd_find_column(text, columns) and modules.re.fullmatch(scd.scd_name_pattern(), text | trim) %}
    {% do scd.scd_refuse(
      'The table has no column `' ~ text ~ '` for the key. If it has another name there, say so under `meta.scd`: '
      ~ '`renamed: {its_name: ' ~ text ~ '}`. It has ' ~ columns | map(attribute='name') | join(', ') ~ '.'
    ) %}
  {% endfor %}
  {% set rows = dict(target, data=columns, rows=given ~ ' as given', probe=dict(target.probe, exists=true)) %}
  {{ return(scd.scd_history_parts(rows, target.unique_key, true)) }}
{% endmacro %}


{# Whoever may not see something of the old table may not see it in the new one. #}
{% macro scd_import_protection_sql(target, table, columns) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set names = {} %}
  {% for column in columns %}
    {% for source in column.sources %}{% do names.update({source.name: column.quoted}) %}{% endfor %}
  {% endfor %}
  {% set protection = scd.scd_protection_of(target.probe, table.database, table.local) %}
  {{ return(scd.scd_hide_alike_sql(protection, target.local, names)) }}
{% endmacro %}
