{# The SQL of an erasure. A `target` is a history or a backup, with the `tests` that match it with the `requests`. #}

{# A `stored` and a `given` value, each {sql, type}, such that `=` compares them. Text that does not fit is NULL. #}
{% macro scd_in_one_type(probe, stored, given) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set type, text = stored.type, scd.scd_as_text_sql(given.sql, given.type) %}
  {% if type.family == 'binary' and given.type.family == 'text' %}
    {% set stored = {'sql': scd.scd_as_text_sql(stored.sql, type), 'type': scd.scd_type('varchar', -1)} %}
    {% set value = 'replace(upper(' ~ text ~ "), '0X', '') collate " ~ probe.collation %}
  {% elif type.family == 'text' %}
    {% set value = text ~ ' collate ' ~ (type.collation or probe.collation) %}
  {% elif given.type.family == 'text' %}
    {% set value = 'try_cast(' ~ text ~ ' as ' ~ type.sql ~ ')' %}
  {% else %}
    {% set value = scd.scd_instant_sql(given.sql, given.type) if type.sql == 'datetime2(6)' else given.sql %}
  {% endif %}
  {{ return((stored, {'sql': value, 'type': stored.type})) }}
{% endmacro %}


{# For each part of the table's key, true if a request has it. NULL matches NULL, but not text that does not fit. #}
{% macro scd_request_tests_sql(table, requests) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set tests = [] %}
  {% for part, type in zip(table.key, requests.types) %}
    {% set name = 'scd__given' ~ loop.index %}
    {% set stored, given = scd.scd_in_one_type(table.probe, part, {'sql': name, 'type': type}) %}
    {% do tests.append(
      '(' ~ scd.scd_matches_sql(stored.sql, given.sql, stored.type) ~ ' and (' ~ given.sql ~ ' is not null or ' ~ name
      ~ ' is null))'
    ) %}
  {% endfor %}
  {{ return(tests) }}
{% endmacro %}


{# What follows FROM to read the target's `versions` and, if it has a journal, its `entries` that belong to a key. #}
{% macro scd_holders_sql(target) %}
  {% set holders = {'versions': target.rows} %}
  {% if target.journal %}
    {% set entries = '(select * from ' ~ target.journal.rows ~ " where scd__type not in ('extract', 'truncate'))" %}
    {% do holders.update({'entries': entries ~ ' as entries'}) %}
  {% endif %}
  {{ return(holders) }}
{% endmacro %}


{# One row: how many of those are requested. #}
{% macro scd_holdings_sql(target) -%}
  {%- set scd, journal = dbt if dbt.scd_quote else fabricscd, target.journal -%}
  {%- set holders = scd.scd_holders_sql(target) -%}
select (select count_big(*) from {{ holders.versions }} where {{ target.is_key }}) as versions,
  {%- if journal %}
    (select count_big(*) from {{ holders.entries }} where {{ target.is_key }})
    {%- if target.tests | length > 1 %}
    + (select count_big(*) from {{ holders.entries }}
        where {{ scd.scd_entries_of_former_key_sql(target, journal.rows, target.requests, target.tests) }})
    {%- endif %}
  {%- else %} 0
  {%- endif %} as entries;
{%- endmacro %}


{# One row: how many of the requests any of the `targets` holds. #}
{% macro scd_matched_sql(targets) -%}
  {%- set scd, tests = dbt if dbt.scd_quote else fabricscd, [] -%}
  {%- for target in targets -%}
    {%- for name, rows in scd.scd_holders_sql(target).items() if target.holds[name] -%}
      {%- do tests.append('exists (select 1 from ' ~ rows ~ ' where ' ~ target.tests | join(' and ') ~ ')') -%}
    {%- endfor -%}
  {%- endfor -%}
select count_big(*) as matched from {{ targets[0].requests }}
where {{ tests | join('\n    or ') or '1 = 0' }};
{%- endmacro %}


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
{{ scd.scd_journal_erase_sql(target, journal, target.requests, target.tests, blanked) if blanked or not names }}
{{ scd.scd_record_run_sql(target, journal, 'erase', {}, true) if is_a_run
  else scd.scd_extend_run_sql(target, dict(journal, run=journal.run - 1)) }}
  {%- endif -%}
{%- endmacro %}


{#
  On Fabric a deleted row stays in its file, which may never be compacted. So these statements write the rows that are
  left to new files. A policy may hide rows, which TRUNCATE would lose, and a mask may stand in the copy for its value.
#}
{% macro scd_new_files_sql(probe, table) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set columns = scd.scd_columns_of(probe, [table])[0] %}
  {% if columns | selectattr('identity') | list %}
    {% do scd.scd_refuse(
      table.label ~ ' has an IDENTITY column, so it cannot be written anew. `dbt snapshot` makes that of a history a '
      ~ 'plain one. Drop such a backup.'
    ) %}
  {% endif %}
  {% set protection = scd.scd_protection_of(probe, table.database, table.local) %}
  {% set masked = columns | selectattr('name', 'in', protection.masks | map(attribute='column_name') | list) | list %}
  {{ return(scd.scd_each_exec_sql([[
    scd.scd_create_table_sql(probe, '#scd__kept', '', '*', table.local),
    masked and scd.scd_require_unmasked_sql(dict(table, probe=dict(probe, columns=masked)), '#scd__kept'),
    ('delete from ' if protection.policies else 'truncate table ') ~ table.local ~ ';',
    'insert into ' ~ table.local ~ ' select * from #scd__kept;',
    'drop table #scd__kept;',
  ] | select | join('\n')])) }}
{% endmacro %}


{# A comparison sees through a mask, where a copy does not. #}
{% macro scd_require_unmasked_sql(table, copy) -%}
  {%- set scd = dbt if dbt.scd_quote else fabricscd -%}
declare @masked bigint;
select @masked = count_big(*) from {{ scd.scd_same_rows_check(table, {'local': copy}).rows }};
if @masked > 0 throw 51711, {{ "'Erase writes its tables anew, and would write masks in place of values, "
  ~ "so nothing was written. It takes the UNMASK permission.'" }}, 1;
{%- endmacro %}
