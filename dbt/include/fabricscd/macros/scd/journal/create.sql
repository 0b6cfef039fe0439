{# Statements that start a journal, and that hide in it what its history hides. #}

{% macro scd_run_counts() %}
  {{ return([
    'new', 'changed', 'deleted', 'returned', 'overwritten', 'applied', 'known', 'late', 'corrected', 'restated'
  ]) }}
{% endmacro %}


{# The columns of the table of runs, with their types. #}
{% macro scd_run_columns() %}
  {% set columns = {'run': 'int', 'action': 'varchar(20)', 'clock': 'datetime2(6)', 'invocation_id': 'varchar(64)'} %}
  {% for name in (dbt if dbt.scd_quote else fabricscd).scd_run_counts() %}
    {% do columns.update({name: 'bigint'}) %}
  {% endfor %}
  {{ return(dict(
    columns, versions='bigint', undone_by='int', format='int', started_at='datetime2(6)', checksum='bigint',
    pruned_before='datetime2(6)', ordering='varchar(32)',
  )) }}
{% endmacro %}


{% macro scd_journal_drop_sql(journal) -%}
drop table if exists {{ journal.tables.entries.local }};
drop table if exists {{ journal.tables.runs.local }};
{%- endmacro %}


{# Replaces any journal by an empty one. Only a clone takes a row-level policy with it. #}
{% macro scd_journal_create_sql(history, journal, has_policy=false) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set probe, entries, runs, copies = history.probe, journal.tables.entries.local, [], [] %}
  {% set own = {'scd__run': 'int', 'scd__kind': 'varchar(8)', 'scd__state': 'varchar(8)', 'scd__at': 'datetime2(6)'} %}
  {% for name, type in scd.scd_run_columns().items() %}
    {% do runs.append('"' ~ name ~ '" ' ~ type ~ ' null') %}
  {% endfor %}
  {% set statements = ['create table ' ~ journal.tables.runs.local ~ ' (' ~ runs | join(', ') ~ ');'] %}
  {% if has_policy and probe.fabric %}
    {% do statements.extend([scd.scd_copy_table_sql(probe, entries, history.local), 'truncate table ' ~ entries]) %}
    {% for name, type in own.items() %}
      {% do statements.append('alter table ' ~ entries ~ ' add ' ~ name ~ ' ' ~ type ~ ' null') %}
    {% endfor %}
  {% else %}
    {# The casts make each column nullable and no IDENTITY. #}
    {% for column in scd.scd_history_columns(history) %}
      {% do copies.append('cast(' ~ column.quoted ~ ' as ' ~ column.type.sql ~ ') as ' ~ column.quoted) %}
    {% endfor %}
    {% for name, type in own.items() %}
      {% do copies.append('cast(null as ' ~ type ~ ') as ' ~ name) %}
    {% endfor %}
    {% do statements.append(scd.scd_create_table_sql(
      probe, entries, '', copies | join(', '), history.local ~ ' where 1 = 0', [], history.query_tag
    )) %}
  {% endif %}
  {% set batches = [scd.scd_journal_drop_sql(journal)] if journal.exists else [] %}
  {% for statement in statements %}
    {% do batches.append(scd.scd_exec_sql(statement) ~ ';') %}
  {% endfor %}
  {{ return(batches | join('\n')) }}
{% endmacro %}


{#
  Statements that leave an empty or current journal, with the denials and masks that the history has now.
  It asks the catalog. `renames` maps a column's present name to the quoted one that it is about to get.
#}
{% macro scd_journal_upkeep_sql(history, journal, renames={}) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set probe, tables, names = history.probe, journal.tables, {} %}
  {% set needed = scd.scd_protection_of(probe, history.database, history.local) if probe.exists
    else {'permissions': [], 'masks': [], 'policies': []} %}
  {% set needed = dict(needed, permissions=needed.permissions | selectattr('state', 'eq', 'D') | list) %}
  {% if journal.is_current and needed.values() | select | list %}
    {% set present = scd.scd_protection_of(probe, history.database, tables.entries.local) %}
    {% set needed = {
      'permissions': scd.scd_rows_lacking(needed.permissions, present.permissions),
      'masks': scd.scd_rows_lacking(needed.masks, present.masks),
      'policies': [] if present.policies else needed.policies,
    } %}
  {% endif %}
  {% for column in probe.columns %}
    {% do names.update({column.name: renames.get(column.name, column.quoted)}) %}
  {% endfor %}
  {{ return((
    ([] if journal.is_current else [scd.scd_journal_create_sql(history, journal, needed.policies != [])])
    + scd.scd_hide_alike_sql(needed, tables.entries.local, names)
    + scd.scd_hide_alike_sql(dict(needed, policies=[]), tables.runs.local, {})
  ) | join('\n')) }}
{% endmacro %}


{# The permissions or masks in `needed` that `present` lacks. #}
{% macro scd_rows_lacking(needed, present) %}
  {% set lacking, known = [], [] %}
  {% for row in present + needed %}
    {% set facts = [row.get('state'), row.get('permission_name'), row.get('grantee'), row.get('column_name'),
      row.get('masking_function')] %}
    {% do lacking.append(row) if loop.index > present | length and facts not in known %}
    {% do known.append(facts) %}
  {% endfor %}
  {{ return(lacking) }}
{% endmacro %}
