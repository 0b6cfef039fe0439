{# How an operation changes versions, and records that in the journal. #}

{# The snapshot's history or, if only its journal is left, what that knows of it. #}
{% macro scd_history_or_lost(spec) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set history = scd.scd_history_of(spec) %}
  {% set journal = none if history.probe.exists else scd.scd_find_journal(history) %}
  {{ return(scd.scd_history_by_journal(history, journal) if journal and journal.exists else history) }}
{% endmacro %}


{#
  The history's journal as `scd_catch_up` gives it. None if it has none, unless its config wants one and it
  `may_start`.
#}
{% macro scd_operation_journal(history, if_lost='refuse', may_start=true, action='outside') %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set found, adopted = scd.scd_find_journal(history), [] %}
  {% if not (found.exists or may_start and history.probe.exists and scd.scd_wants_journal(history)) %}
    {{ return(none) }}
  {% endif %}
  {% for column in history.data if scd.scd_names_column(history.unique_key + history.settings.delete_scope, column) %}
    {% do adopted.append(column.name) %}
  {% endfor %}
  {{ return(scd.scd_catch_up(history, scd.scd_fit_journal(history, found, adopted), none, action, [], if_lost)) }}
{% endmacro %}


{# Runs `statements` as `scd_history_write` does, once the `journal`, if there is one, has caught up. #}
{% macro scd_journalled_write(history, journal, statements=[], checks=[], rewritten=[], stage='') %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set all = (journal.statements if journal else []) + statements %}
  {% set checks = checks | rejectattr('about', 'in', journal.checks | map(attribute='about') | list) | list
    + journal.checks
    if journal else checks %}
  {% do scd.scd_history_write(history, all, checks, rewritten, stage) if all %}
  {% for warning in (journal.warnings if journal else []) %}
    {% do exceptions.warn(history.name ~ ': ' ~ warning) %}
  {% endfor %}
{% endmacro %}


{#
  Statements that record the run `action`, once the history has become `after`. `entries` are further
  queries for `scd_record_sql`, and `values` go into the run's row. Only the versions that `touched` joins are read.
#}
{% macro scd_record_operation_sql(after, journal, action, touched='', entries=[], values={}) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% if not journal %}
    {{ return([]) }}
  {% endif %}
  {% set fitted = scd.scd_fit_journal(after, journal) %}
  {% set journal = scd.scd_altered_journal(after, fitted) %}
  {% set queries = [scd.scd_changed_versions_sql(after, journal, '' if fitted.alterations else touched)] %}
  {% set names = journal.columns | join(', ', 'target') ~ ', '
    ~ scd.scd_entry_fields_sql(dict(scd.scd_same_fields(), entry='scd__entry')) %}
  {% for query in entries %}
    {# The history may have its columns in another order by now. #}
    {% do queries.append('select ' ~ names ~ ' from (' ~ query ~ ') as given') %}
  {% endfor %}
  {{ return(scd.scd_alter_journal_sql(after, fitted) + scd.scd_each_exec_sql([
    scd.scd_record_sql(after, journal, queries),
    scd.scd_record_run_sql(after, journal, action, values, fitted.alterations != []),
  ])) }}
{% endmacro %}


{# The history as `scd_difference_sql` takes it, for these of its `columns`. #}
{% macro scd_table_to_rewrite(history, columns) %}
  {% set shaped, key, meta = {}, [], {} %}
  {% for column in columns %}
    {% do shaped.update({column.name: dict(column, alias=column.quoted, target=column.quoted)}) %}
  {% endfor %}
  {% for part in history.key %}
    {% do key.append(shaped[part.column.name] if part.column else dict(part, expression=part.sql)) %}
  {% endfor %}
  {% for role, column in history.meta.items() if column.name in shaped %}
    {% do meta.update({role: shaped[column.name]}) %}
  {% endfor %}
  {% set columns = shaped.values() | list %}
  {{ return({'history': history, 'key': key, 'meta': meta, 'columns': columns, 'all_columns': columns}) }}
{% endmacro %}


{# Statements that fill #scd__difference from the queries `stored` and `wanted`, which have the `table`'s columns. #}
{% macro scd_stage_difference_sql(table, stored, wanted) -%}
  {%- set scd = dbt if dbt.scd_quote else fabricscd -%}
  {%- set history, names = table.history, table.columns | join(', ', 'alias') -%}
  {%- set ctes -%}
scd__both as (
    select *, {% for part in history.key %}{{ part.sql }} as {{ part.alias }}, {% endfor -%}
        {{ scd.scd_history_time_sql(history, 'valid_from') }} as scd__from
    from (
        select {{ names }}, 0 as scd__is_wanted from ({{ stored }}) as stored
        union all
        select {{ names }}, 1 from ({{ wanted }}) as wanted
    ) as stacked
),
{{ scd.scd_difference_sql(table, 'scd__both', history.key | map(attribute='alias') | list) }}
  {%- endset -%}
drop table if exists #scd__difference;
{{ scd.scd_create_table_sql(
  history.probe, '#scd__difference', ctes, names ~ ', scd__action, scd__stored_from', 'scd__difference'
) }}
{%- endmacro %}


{# Statements that write #scd__difference to the history, and record that as the run `action`. #}
{% macro scd_apply_difference_sql(table, journal, action, entries=[], values={}) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set history, touched = table.history, scd.scd_rewritten_ids_sql(table.history, '#scd__difference') %}
  {{ return(
    scd.scd_each_exec_sql([scd.scd_rewrite_sql(table, history, '#scd__difference')])
    + scd.scd_record_operation_sql(history, journal, action, touched, entries, values)
  ) }}
{% endmacro %}


{# Runs `stage`, which fills `source` with a difference. Returns the versions to `insert`, `update` and `delete`. #}
{% macro scd_stage_and_count(history, stage, source='#scd__difference') %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set counts = {'insert': 0, 'update': 0, 'delete': 0} %}
  {% set query = 'select scd__action, count_big(*) as versions from ' ~ source ~ ' group by scd__action;' %}
  {% for row in scd.scd_fetch([scd.scd_use_sql(history.database), stage, query] | join('\n')) %}
    {% do counts.update({row['scd__action']: row['versions'] | int}) %}
  {% endfor %}
  {{ return(counts) }}
{% endmacro %}
