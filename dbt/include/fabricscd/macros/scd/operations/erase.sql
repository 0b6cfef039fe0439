{#
  Removes one key from a history and from all that stands beside it, or with `columns` blanks those for that key.
  Neither the key nor any value is printed, or written into SQL.
#}
{% macro scd_erase(snapshot=none, key=[], columns=none, apply=false) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% do scd.scd_history_check_flag('apply', apply) %}
  {% set spec = scd.scd_history_spec(snapshot) %}
  {% set beside = scd.scd_tables_beside(spec) %}
  {% set tables = scd.scd_erase_tables(spec, beside) %}
  {% set names = scd.scd_erase_names(tables, columns) %}
  {% set values = scd.scd_erase_values(tables[0], key) %}
  {% set declare = scd.scd_hand_over(tables[0], values) %}
  {% set texts, targets = [], [] %}
  {% for value in values %}
    {% do texts.append(none if value is none else '@scd__given' ~ loop.index) %}
  {% endfor %}
  {% for table in tables %}
    {% do targets.append(dict(
      table, is_key=scd.scd_is_key_sql(table.key, texts), blanked=scd.scd_erase_columns(tables[0], table, names),
      journal=scd.scd_journal(table),
    )) %}
  {% endfor %}

  {% set leftovers = scd.scd_erase_leftovers(spec, beside, tables) %}
  {% set lines = scd.scd_erase_plan(targets, names, texts, declare) %}
  {% for table in leftovers %}
    {% do lines.append('  ' ~ table.label ~ ', which is left over and is dropped whole') %}
  {% endfor %}
  {% do scd.scd_report_lines(lines + scd.scd_erase_limits(spec, names)) %}
  {% if not apply %}
    {% do scd.scd_report_unapplied('erase') %}
  {% else %}
    {% set statements, checks = [], [scd.scd_same_tables_check(spec, beside)] %}
    {% for target in targets if target.blanked or not names %}
      {% do checks.append(scd.scd_journal_check(target.journal, 'journal_' ~ loop.index)) %}
      {% do statements.append(scd.scd_exec_sql(declare ~ '\n' ~ scd.scd_erase_sql(target)) ~ ';') %}
    {% endfor %}
    {% for table in leftovers %}
      {% do statements.append('drop table if exists ' ~ table.local ~ ';') %}
    {% endfor %}
    {% do scd.scd_history_write(dict(spec, probe=tables[0].probe), statements, checks, tables) %}
    {% do scd.scd_report_lines(['Erased. No backup was made, and this cannot be undone.']) %}
  {% endif %}
  {% do scd.scd_fetch('drop table #scd__given;\nselect 1 as dropped;') %}
{% endmacro %}


{# The history, if it is there, and its backups from the newest on. Each has its `companions` and a typed key. #}
{% macro scd_erase_tables(spec, beside) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set tables = [] %}
  {% for names in [{'companions': beside.companions}] + beside.backups | reverse | list %}
    {% set table = scd.scd_history_of(dict(spec, **names)) %}
    {% for column in (tables[0].data if tables else []) if scd.scd_is_in_key(tables[0], column)
        and not scd.scd_is_in_key(table, scd.scd_find_alias(spec, column.name, table.data) or {'name': ''}) %}
      {% do scd.scd_refuse(
        'The backup ' ~ table.label ~ ' has no column `' ~ column.name ~ '`, so the key cannot be found in it. '
        ~ 'Give its former name in the setting `renamed`, or drop that backup.'
      ) %}
    {% endfor %}
    {% do tables.append(dict(table, key=scd.scd_history_parts(table, table.unique_key, true))) if table.probe.exists %}
  {% endfor %}
  {% set remains = (beside.companions.values() | list + beside.orphans) | map(attribute='label') | join(', ') %}
  {{ return(tables or scd.scd_refuse(
    'There is no table ' ~ spec.label ~ ', and no backup of it.' ~ (' Drop what is left: ' ~ remains if remains else '')
  )) }}
{% endmacro %}


{# What may hold the key and belongs to no table: the work of a run that was killed, and an orphaned journal. #}
{% macro scd_erase_leftovers(spec, beside, tables) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set is_dropped = tables[0].identifier != spec.identifier %}
  {% set leftovers = beside.orphans + (beside.companions.values() | list if is_dropped else []) %}
  {% for name in scd.scd_probe(spec, lists_scratch=true).scratch_tables %}
    {% do leftovers.append(scd.scd_names_at(spec, name)) %}
  {% endfor %}
  {{ return(leftovers) }}
{% endmacro %}


{# YAML reads 0123 as the number 83, and no as false, which would be somebody else. #}
{% macro scd_erase_values(history, key) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set values = scd.scd_key_argument(history, key) %}
  {% for part, value in zip(history.key, values) if value is not none %}
    {% if part.type.family in ('text', 'binary') and value is not string %}
      {% do scd.scd_refuse('`key` must be in quotes, since `' ~ part.name ~ '` is ' ~ part.type.sql ~ '.') %}
    {% elif part.type.family != 'text' and not value | string | trim %}
      {% do scd.scd_refuse('`key` is empty, but `' ~ part.name ~ '` is ' ~ part.type.sql ~ '.') %}
    {% elif value | string | length > 2000 %}
      {% do scd.scd_refuse('`key` takes at most 2,000 characters for each part.') %}
    {% endif %}
  {% endfor %}
  {{ return(values) }}
{% endmacro %}


{# The names in `columns`. An empty list must not pass for the whole key. #}
{% macro scd_erase_names(tables, columns) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set names = [] if columns is none else scd.scd_names_argument('columns', columns)
    or scd.scd_refuse('`columns` is empty. Name some, or leave it out to remove the whole key.') %}
  {% for name in names %}
    {% set found = [] %}
    {% for table in tables if scd.scd_find_alias(table, name, table.data) %}
      {% do found.append(table) %}
    {% endfor %}
    {% if not found %}
      {% do scd.scd_refuse(
        '`columns` names `' ~ name ~ '`, which is no column of `' ~ tables[0].name ~ '`. It has '
        ~ tables[0].data | map(attribute='name') | join(', ') ~ '.'
      ) %}
    {% endif %}
  {% endfor %}
  {{ return(names) }}
{% endmacro %}


{# The columns of `table` that `names` mean. A backup may be older than one, or hold it under another name. #}
{% macro scd_erase_columns(history, table, names) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set columns, absent = [], [] %}
  {% for name in names %}
    {% set column = scd.scd_find_alias(table, name, table.data) %}
    {% if column and (scd.scd_is_in_key(table, column) or not column.nullable) %}
      {% do scd.scd_refuse('`columns` names `' ~ name ~ '`, which ' ~ (
        'is in the key. Leave `columns` out to remove the whole key.' if scd.scd_is_in_key(table, column)
        else 'is NOT NULL in ' ~ table.label ~ '. Make it nullable first.'
      )) %}
    {% endif %}
    {% do (columns if column else absent).append(column or name) if column not in columns %}
  {% endfor %}
  {% set known = scd.scd_pair_aliases(table, history.data, table.data).values() | list %}
  {% set strangers = table.data | reject('in', known) | list %}
  {% if absent and strangers and not strangers | select('in', columns) | list %}
    {% do scd.scd_refuse(
      'The backup ' ~ table.label ~ ' has no column `' ~ absent[0] ~ '`, but may hold it as `'
      ~ strangers | map(attribute='name') | join('` or `') ~ '`. Add its former name to `columns`, or drop that backup.'
    ) %}
  {% endif %}
  {{ return(columns) }}
{% endmacro %}


{#
  Sends `values` as parameters, which neither dbt's log nor the warehouse's keeps. Returns statements that read them
  into `@scd__given1` and so on.
#}
{% macro scd_hand_over(history, values) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set type = scd.scd_storable_type(history.probe, scd.scd_type('nvarchar', 2000)) %}
  {% set columns, texts, statements = [], [], [] %}
  {% for value in values %}
    {% set name = 'scd__given' ~ loop.index %}
    {% do columns.append('cast(null as ' ~ type.sql ~ ') as ' ~ name) %}
    {% do texts.append('' if value is none else value | string) %}
    {% do statements.append('declare @' ~ name ~ ' nvarchar(2000);') %}
    {% do statements.append('select @' ~ name ~ ' = max(' ~ name ~ ') from #scd__given;') %}
  {% endfor %}
  {% set nothing = '(select 1 as one) as nothing where 1 = 0' %}
  {% do scd.scd_fetch(
    scd.scd_use_sql(history.database) ~ '\ndrop table if exists #scd__given;\n'
    ~ scd.scd_create_table_sql(history.probe, '#scd__given', '', columns | join(', '), nothing) ~ '\nselect 1 as made;'
  ) %}
  {% set marks = (['?'] * values | length) | join(', ') %}
  {% do adapter.add_query('insert into #scd__given values (' ~ marks ~ ');', auto_begin=false, bindings=texts) %}
  {{ return(statements | join('\n')) }}
{% endmacro %}


{% macro scd_erase_plan(targets, names, texts, declare) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set history, lines = targets[0], [] %}
  {% for part, text in zip(history.key, texts) if text and part.type.family not in ('text', 'binary') %}
    {% set fits = 'case when try_cast(' ~ text ~ ' as ' ~ part.type.sql ~ ') is null then 0 else 1 end' %}
    {% if not scd.scd_fetch(declare ~ '\nselect ' ~ fits ~ ' as fits;')[0]['fits'] | int %}
      {% do scd.scd_refuse('`key` is no value of `' ~ part.name ~ '`, which is ' ~ part.type.sql ~ '.') %}
    {% endif %}
  {% endfor %}
  {% for target in targets if target.blanked or not names %}
    {% set query = '\nselect count_big(*) as versions from ' ~ target.table ~ ' where ' ~ target.is_key ~ ';' %}
    {% set versions = scd.scd_fetch(declare ~ query)[0]['versions'] | int %}
    {% set journal = ', and its journal' if target.journal.is_current
      else '. Its journal is out of date, and is dropped' if target.journal.exists else '' %}
    {% do lines.append('  ' ~ target.label ~ ': ' ~ scd.scd_count(versions, 'version') ~ journal) %}
  {% endfor %}
  {{ return(['Plan: ' ~ ('blank ' ~ names | join(', ') ~ ' for' if names else 'remove') ~ ' the key in'] + lines) }}
{% endmacro %}


{% macro scd_erase_limits(spec, names) %}
  {% set returns = 'the key again' if not names
    else 'the values again, as a new version' if spec.strategy != 'timestamp'
    else 'the values again when the row changes, or at once under `overwrite`' %}
  {{ return([
    'Out of reach:',
    '  the source. While it holds them, `dbt snapshot` records ' ~ returns ~ '. Erase them there first.',
    '  models built from the snapshot, stored test failures and clones. Rebuild them with --full-refresh.',
    "  Fabric's time travel and restore points, until the warehouse's retention period has passed.",
    "  the arguments of this command, in dbt's log and run_results.json.",
  ]) }}
{% endmacro %}


{% macro scd_erase_sql(target) -%}
  {%- set scd = dbt if dbt.scd_quote else fabricscd -%}
  {%- set ids, blanked = target.companions.get('__replaced_ids'), target.blanked | map(attribute='quoted') | list -%}
  {%- if blanked -%}
update {{ target.local }} set {{ blanked | join(' = null, ') }} = null where {{ target.is_key }};
  {%- else -%}
{{ scd.scd_forget_replaced_ids_sql(ids, target, target.is_key) if ids }}
delete from {{ target.local }} where {{ target.is_key }};
  {%- endif %}
{{ scd.scd_journal_erase_sql(target, target.journal, target.is_key, blanked) }}
{%- endmacro %}
