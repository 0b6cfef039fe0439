{# What the operations that write have in common. #}

{#
  Runs `statements` whole or not at all, once `checks` find all as it was read. `stage` comes before the transaction.
  The statements must reach every row of the histories in `rewritten`.
#}
{% macro scd_history_write(history, statements, checks=[], rewritten=[], stage='') %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set guards = [scd.scd_recheck_sql(history, checks)] %}
  {% for table in rewritten if table.probe.has_policy %}
    {% do guards.append(scd.scd_require_exempt_sql(table)) %}
  {% endfor %}
  {% set rows = scd.scd_fetch(scd.scd_batch_sql(history, [
    scd.scd_fresh_start_sql(), stage, scd.scd_transaction_sql(history, guards + statements), 'select null as verdict;',
  ])) %}
  {% do scd.scd_refuse('The warehouse did not confirm the write. Look at the table, and try again.') if not rows %}
  {% do scd.scd_refuse_conflict(rows[0]) if rows[0]['verdict'] %}
{% endmacro %}


{# Checks that `table` has the columns that it had, and the rows that `backup` has. #}
{% macro scd_backed_up_checks(table, backup) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {{ return([scd.scd_columns_check(table), scd.scd_same_rows_check(table, backup)]) }}
{% endmacro %}


{# The check that `table` has row for row exactly what `backup` has. `name` tells two such checks apart. #}
{% macro scd_same_rows_check(table, backup, name='differences') %}
  {% set scd, values = dbt if dbt.scd_quote else fabricscd, [] %}
  {% for column in table.probe.columns %}
    {% do values.append(scd.scd_comparable(table.probe, column)) %}
  {% endfor %}
  {% set rows -%}
(
        select scd__row
        from (
            select scd__side, {{ scd.scd_hash_sql(values) }} as scd__row
            from (
                select 1 as scd__side, {{ table.probe.columns | join(', ', 'quoted') }} from {{ table.local }}
                union all
                select -1, {{ table.probe.columns | join(', ', 'quoted') }} from {{ backup.local }}
            ) as both_tables
        ) as hashed
        group by scd__row
        having sum(scd__side) <> 0
    ) as different
  {%- endset %}
  {{ return(scd.scd_check(
    'No row has changed since it was copied.', rows, {name: 'count_big(*)'}, expected={name: 0}
  )) }}
{% endmacro %}


{# The check that no table came or went beside the history since `beside` was read. #}
{% macro scd_same_tables_check(spec, beside) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {{ return(scd.scd_check(
    'The same tables stand beside the history.', scd.scd_tables_beside_sql(spec), {'tables': 'count(*)'},
    expected={'tables': beside['count']}, catalog=true
  )) }}
{% endmacro %}


{# Undoes the transaction unless the history passes `scd_sound`. #}
{% macro scd_require_sound_sql(history, key, message) -%}
  {%- set scd = dbt if dbt.scd_quote else fabricscd -%}
declare @scd__faults bigint;
select @scd__faults = count_big(*) from {{ scd.scd_history_faults_sql(history, key, scd.scd_history_rules(history)) }};
if @scd__faults > 0 throw 51710, {{ scd.scd_literal(message) }}, 1;
{%- endmacro %}


{# Refuses a table whose `columns` cannot be copied. A user who sees a column masked would copy the mask. #}
{% macro scd_history_check_copyable(table, is_target=true) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% for column in table.columns %}
    {% set name = 'The column `' ~ column.name ~ '` of ' ~ table.label %}
    {% if column.masked %}
      {% do scd.scd_refuse(
        name ~ ' is masked, so its values might be lost. Drop the mask, and add it again afterwards.'
      ) %}
    {% elif column.identity and is_target %}
      {% do scd.scd_refuse(
        name ~ ' is an IDENTITY, which takes no values. Run `dbt snapshot` first, which makes it a plain one.'
      ) %}
    {% endif %}
  {% endfor %}
{% endmacro %}


{# Ends the plan of an operation that was not told to write. #}
{% macro scd_report_unapplied(verb) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% do scd.scd_report_lines([
    'Nothing was written, since the var `scd_dry_run` is set.' if scd.scd_flag_var('scd_dry_run')
    else 'Nothing was written. To ' ~ verb ~ ', add `apply: true`.'
  ]) %}
{% endmacro %}


{#
  Removes a table that stands beside a history. One that a security policy binds cannot be dropped, so it is emptied.
#}
{% macro scd_discard(probe, table) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set policies = scd.scd_protection_of(probe, table.database, table.local).policies %}
  {{ return({
    'sql': ('truncate table ' if policies else 'drop table if exists ') ~ table.local ~ ';',
    'line': 'drop ' ~ table.identifier if not policies
      else 'empty ' ~ table.identifier ~ '. To drop it, take it out of the security policy ' ~ policies[0],
  }) }}
{% endmacro %}
