{# Statements that create a journal's tables, and keep them in step with the history's columns and protection. #}

{# Creates the table of entries, empty. `history.rows` is the table that it is modelled on. #}
{% macro scd_create_entries_sql(history, journal, has_policy=false) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set columns = [] %}
  {% for column in journal.columns %}
    {% do columns.append(dict(column, stored=column.source)) %}
  {% endfor %}
  {% set columns = columns + scd.scd_new_columns(scd.scd_entry_fields()) %}
  {{ return(scd.scd_empty_copy_sql(
    history, journal.tables.entries.local, columns, history.rows, history.columns, has_policy
  )) }}
{% endmacro %}


{% macro scd_create_runs_sql(journal) -%}
  {%- set scd = dbt if dbt.scd_quote else fabricscd -%}
create table {{ journal.tables.runs.local }} (
  {%- for name, type in scd.scd_run_fields().items() %}
    "{{ name }}" {{ type.sql }} null{{ ',' if not loop.last }}
  {%- endfor %}
);
{%- endmacro %}


{# Columns that `scd_alterations` will add, from a mapping of names to types. #}
{% macro scd_new_columns(types) %}
  {% set columns = [] %}
  {% for name, type in types.items() %}
    {% do columns.append({'name': name, 'quoted': name, 'target': name, 'type': type, 'stored': none}) %}
  {% endfor %}
  {{ return(columns) }}
{% endmacro %}


{# Carries out the journal's `alterations`. The deliveries' lists of untracked columns follow a rename or a gain. #}
{% macro scd_alter_journal_sql(history, journal) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set statements = scd.scd_alter_sql(history, journal.tables.entries.local, journal.alterations) %}
  {% for alteration in journal.alterations if alteration.action == 'rename' and not journal.is_old %}
    {% set old, new = scd.scd_column_mark(alteration.column.stored), scd.scd_column_mark(alteration.column) %}
    {% do statements.append(
      'update ' ~ journal.entries ~ " set scd__untracked = replace(scd__untracked, '" ~ old ~ "', '" ~ new ~ "')"
      ~ " where charindex('" ~ old ~ "', scd__untracked) > 0" ~ scd.scd_end_sql(history)
    ) %}
  {% endfor %}
  {% set added = journal.alterations | selectattr('action', 'eq', 'add') | map(attribute='column')
    | selectattr('source', 'in', history.data) | list %}
  {% if added and scd.scd_is_backfill(history.settings) and not journal.is_old %}
    {% do statements.append(
      'update ' ~ journal.entries ~ " set scd__untracked = scd__untracked + '" ~ scd.scd_lacked_marks(added)
      ~ "' where scd__untracked is not null" ~ scd.scd_end_sql(history)
    ) %}
  {% endif %}
  {{ return(statements) }}
{% endmacro %}


{#
  Gives both tables those of the history's denials and masks, its `protection`, that they lack once the journal has its
  `columns`. It asks the catalog only if there are any.
#}
{% macro scd_protect_journal_sql(history, journal, protection) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% if not (scd.scd_hiding_rules(protection) or protection.policies) %}
    {{ return([]) }}
  {% endif %}
  {% set names, statements = {}, [] %}
  {% for column in journal.columns if column.source %}
    {% do names.update({column.source.name: column.target}) %}
  {% endfor %}
  {% set rebuilt = journal.alterations | selectattr('action', 'eq', 'rebuild') | map(attribute='column.name') | list %}
  {% for table, wanted, columns in [
    (journal.tables.entries, protection, names), (journal.tables.runs, dict(protection, policies=[]), {}),
  ] %}
    {% set has = scd.scd_protection_of(history.probe, table.database, journal.exists and table.local) %}
    {% set kept = dict(
      has, permissions=has.permissions | rejectattr('column_name', 'in', rebuilt) | list,
      masks=has.masks | rejectattr('column_name', 'in', rebuilt) | list,
    ) %}
    {% do statements.extend(scd.scd_hide_alike_sql(wanted, table.local, columns, kept)) %}
  {% endfor %}
  {{ return(statements) }}
{% endmacro %}


{#
  The history that can hold all that its journal does, and the statements that make it so: they add and widen columns,
  or bring a table that is gone back, empty and with the protection that the journal has from it.
#}
{% macro scd_make_room_for_journal(history, journal) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set columns, names = [], {} %}
  {% for column in journal.columns %}
    {% do columns.append(dict(column, stored=column.source)) %}
    {% do names.update({column.name: column.target}) %}
  {% endfor %}
  {% set protection = scd.scd_protection_of(history.probe, history.database, journal.tables.entries.local) %}
  {% if history.probe.exists %}
    {% set alterations = scd.scd_alterations(columns) %}
    {% set added = alterations | selectattr('action', 'eq', 'add') | map(attribute='column.name') | list %}
    {% set statements = [scd.scd_protection_guard_sql(history, alterations)]
      + scd.scd_alter_sql(history, history.local, alterations) %}
    {% set protection = {
      'permissions': protection.permissions | selectattr('column_name', 'in', added) | list,
      'masks': protection.masks | selectattr('column_name', 'in', added) | list, 'policies': [],
    } %}
  {% else %}
    {% set clustering = scd.scd_listed_columns('cluster_by', history.cluster_by, columns)
      | map(attribute='target') | list %}
    {% set stored = history.columns + scd.scd_new_columns(scd.scd_entry_fields()) %}
    {% set statements = scd.scd_empty_copy_sql(
      history, history.local, columns, journal.tables.entries.local, stored, protection.policies != [], clustering
    ) %}
  {% endif %}
  {% set statements = statements + scd.scd_hide_alike_sql(protection, history.local, names) %}
  {{ return((dict(scd.scd_history_in(history, journal, history.table), settled=false), statements)) }}
{% endmacro %}
