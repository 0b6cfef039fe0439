{#
  Removes one key from a history and from all that stands beside it, or with `columns` blanks those for that key.
  Neither the key nor any value is printed, or written into SQL.
#}
{% macro scd_erase(snapshot=none, key=[], columns=none, apply=false) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set apply = scd.scd_applies(apply) %}
  {% set spec = scd.scd_history_spec(snapshot) %}
  {% set beside = scd.scd_tables_beside(spec) %}
  {% set tables = scd.scd_erase_tables(spec, beside) %}
  {% set names = scd.scd_erase_names(tables, columns) %}
  {% set values = scd.scd_erase_values(tables[0], key) %}
  {% set declare = scd.scd_hand_over(tables[0], values) %}
  {% set texts, targets, leftovers = [], [], [] %}
  {% for value in values %}
    {% do texts.append(none if value is none else '@scd__given' ~ loop.index) %}
  {% endfor %}
  {% for table in tables %}
    {% set tests = scd.scd_key_tests_sql(table.key, texts) %}
    {% do targets.append(dict(
      table, tests=tests, is_key=tests | join(' and '), blanked=scd.scd_erase_columns(tables[0], table, names)
    )) %}
  {% endfor %}
  {% set lines = scd.scd_erase_plan(targets, names, texts, declare) %}
  {% for table in beside.orphans + scd.scd_erase_scratch_tables(spec) %}
    {% do leftovers.append(scd.scd_discard(tables[0].probe, table)) %}
    {% do lines.append('  ' ~ leftovers[-1].line ~ ', which is left over') %}
  {% endfor %}
  {% do scd.scd_report_lines(lines + scd.scd_erase_limits(spec, names)) %}
  {% if not apply %}
    {% do scd.scd_report_unapplied('erase') %}
  {% else %}
    {% set statements, journal = [], targets[0].journal if targets[0].identifier == spec.identifier else none %}
    {% for target in targets %}
      {% do statements.extend(
        target.journal.statements if target.journal and target.journal is not sameas journal else []
      ) %}
      {% do statements.append(
        scd.scd_exec_sql(declare ~ '\n' ~ scd.scd_erase_sql(target, names, target.journal is sameas journal)) ~ ';'
      ) %}
    {% endfor %}
    {% set statements = statements + leftovers | map(attribute='sql') | list %}
    {% do scd.scd_journalled_write(
      dict(spec, probe=tables[0].probe), journal, statements, [scd.scd_same_tables_check(spec, beside)], tables
    ) %}
    {% do scd.scd_report_lines(['Erased. No backup was made, and this cannot be undone.']) %}
  {% endif %}
  {% do scd.scd_fetch('drop table #scd__given;\nselect 1 as dropped;') %}
{% endmacro %}


{#
  The history, if it or its journal is there, and its backups from the newest on. Each has its `companions`, its
  `journal` and a typed key.
#}
{% macro scd_erase_tables(spec, beside) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set tables = [] %}
  {% for names in [{'companions': beside.companions}] + beside.backups | reverse | list %}
    {% set table = scd.scd_history_or_lost(dict(spec, **names)) %}
    {% for column in (tables[0].data if tables else []) if scd.scd_is_in_key(tables[0], column)
        and not scd.scd_is_in_key(table, scd.scd_find_alias(spec, column.name, table.data) or {'name': ''}) %}
      {% do scd.scd_refuse(
        'The backup ' ~ table.label ~ ' has no column `' ~ column.name ~ '`, so the key cannot be found in it. '
        ~ 'Give its former name in the setting `renamed`, or drop that backup.'
      ) %}
    {% endfor %}
    {% set journal = scd.scd_operation_journal(table, 'leave', false) %}
    {% if table.probe.exists or journal %}
      {% do tables.append(dict(table, journal=journal, key=scd.scd_history_parts(table, table.unique_key, true))) %}
    {% endif %}
  {% endfor %}
  {% set remains = (beside.companions.values() | list + beside.orphans) | map(attribute='label') | join(', ') %}
  {{ return(tables or scd.scd_refuse(
    'There is no table ' ~ spec.label ~ ', and no backup of it.' ~ (' Drop what is left: ' ~ remains if remains else '')
  )) }}
{% endmacro %}


{# The work tables of a run that was killed may hold the key too. #}
{% macro scd_erase_scratch_tables(spec) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set tables = [] %}
  {% for name in scd.scd_probe(spec, lists_scratch=true).scratch_tables %}
    {% do tables.append(scd.scd_names_at(spec, name)) %}
  {% endfor %}
  {{ return(tables) }}
{% endmacro %}


{% macro scd_erase_values(history, key) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set values = scd.scd_key_argument(history, key) %}
  {% for part, value in zip(history.key, values) %}
    {% do scd.scd_check_given_value('key', part, value) %}
    {% do scd.scd_refuse('`key` takes at most 2,000 characters for each part.') if value | string | length > 2000 %}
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
    {% for table in tables if scd.scd_find_alias(table, name, table.data + scd.scd_journal_only_columns(table)) %}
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
    {% set query = '\nselect count_big(*) as versions from ' ~ target.rows ~ ' where ' ~ target.is_key ~ ';' %}
    {% set versions = scd.scd_fetch(declare ~ query)[0]['versions'] | int %}
    {% set journal = ', and its journal' if target.journal else '' %}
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


{# The columns that were dropped or renamed by hand. Nobody sees them, so they are blanked with any other. #}
{% macro scd_journal_only_columns(table) %}
  {{ return(table.journal.columns | rejectattr('source') | list if table.journal else []) }}
{% endmacro %}


{# The erasure `is_a_run` in the history's own journal. That of a backup keeps its last run. #}
{% macro scd_erase_sql(target, names, is_a_run) -%}
  {%- set scd = dbt if dbt.scd_quote else fabricscd -%}
  {%- set ids, journal = target.companions.get('__replaced_ids'), target.journal -%}
  {%- if target.blanked and target.probe.exists -%}
update {{ target.local }} set {{ target.blanked | join(' = null, ', 'quoted') }} = null where {{ target.is_key }};
  {%- elif not names -%}
{{ scd.scd_forget_replaced_ids_sql(ids, target if target.probe.exists
  else dict(target, local=journal.entries), target.is_key) if ids }}
{{ 'delete from ' ~ target.local ~ ' where ' ~ target.is_key ~ ';' if target.probe.exists }}
  {%- endif %}
  {%- if journal %}
    {%- set blanked = journal.columns | selectattr('name', 'in', target.blanked | map(attribute='name') | list) | list
      + (scd.scd_journal_only_columns(target) if names else []) %}
{{ scd.scd_journal_erase_sql(target, journal, target.tests, blanked) if blanked or not names }}
{{ scd.scd_record_run_sql(target, journal, 'erase', {}, true) if is_a_run
  else scd.scd_extend_run_sql(target, dict(journal, run=journal.run - 1)) }}
  {%- endif -%}
{%- endmacro %}
