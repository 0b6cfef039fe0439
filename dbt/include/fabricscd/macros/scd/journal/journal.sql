{#
  Finding a history's journal, and telling whether it still describes that history. docs/late-data.md has the format.
#}

{% macro scd_journal_suffixes() %}
  {{ return(['__scd_runs', '__scd_journal']) }}
{% endmacro %}


{% macro scd_wants_journal(spec) %}
  {{ return(spec.settings.journal or (dbt if dbt.scd_quote else fabricscd).scd_is_backfill(spec.settings)) }}
{% endmacro %}


{# The journal as `scd_find_journal` and `scd_checked_journal` describe it. #}
{% macro scd_journal(history, log=none) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set journal = scd.scd_find_journal(history, log) %}
  {% set seal = scd.scd_journal_seal(history, journal) %}
  {% set sql = seal and 'select * from ' ~ scd.scd_checks_sql([seal]) ~ scd.scd_end_sql(history) %}
  {% set row = scd.scd_send(log, 'seal', sql)[0] if seal else {} %}
  {{ return(scd.scd_checked_journal(journal, row)) }}
{% endmacro %}


{% macro scd_find_journal(history, log=none) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set rows = scd.scd_send(log, 'journal', scd.scd_find_journal_sql(history, scd.scd_journal_tables(history))) %}
  {{ return(scd.scd_found_journal(history, scd.scd_read_columns(rows), rows[0]['has_runs'] | int == 1)) }}
{% endmacro %}


{#
  What the catalog says, given the `columns` of the table of entries:

    runs, entries  the two tables; `tables` has all their names, as `scd_table_names` gives them
    exists         whether either is there; `has_runs`, whether the first is
    fits           whether both are, with the history's columns
#}
{% macro scd_found_journal(history, columns, has_runs) %}
  {% set tables, lacking = (dbt if dbt.scd_quote else fabricscd).scd_journal_tables(history), [] %}
  {% set kept = dict(zip(columns | map(attribute='name'), columns | map(attribute='type.sql'))) %}
  {% for column in history.probe.columns if kept.get(column.name) != column.type.sql %}
    {% do lacking.append(column) %}
  {% endfor %}
  {% set is_alike = not lacking and columns | length == history.probe.columns | length + 4 %}
  {{ return({
    'tables': tables, 'runs': tables.runs.table, 'entries': tables.entries.table, 'label': tables.entries.label,
    'exists': has_runs or columns != [], 'has_runs': has_runs, 'fits': has_runs and history.probe.exists and is_alike,
  }) }}
{% endmacro %}


{% macro scd_journal_tables(spec) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set tables = {} %}
  {% for name, suffix in zip(['runs', 'entries'], scd.scd_journal_suffixes()) %}
    {% set identifier = scd.scd_name_beside(spec.identifier, suffix) %}
    {% do tables.update({name: scd.scd_table_names(spec.database, spec.schema, identifier)}) %}
  {% endfor %}
  {{ return(tables) }}
{% endmacro %}


{% macro scd_find_journal_sql(history, tables) -%}
  {%- set scd = dbt if dbt.scd_quote else fabricscd -%}
{{ scd.scd_use_sql(history.database) }}
declare @runs int = object_id({{ scd.scd_literal(tables.runs.local) }});
declare @entries int = object_id({{ scd.scd_literal(tables.entries.local) }});
select has_runs, {{ scd.scd_catalog_columns_sql() }}
from (select case when @runs is null then 0 else 1 end as has_runs) as found
left join (select * from {{ scd.scd_one_tables_columns(history.probe) }} where object_id = @entries) as c on 1 = 1
left join sys.types as t on t.user_type_id = c.system_type_id;
{{ scd.scd_use_sql(target.database) if history.database != target.database }}
{%- endmacro %}


{#
  Adds what the `row` of `scd_journal_seal` says:

    is_current     whether the history is exactly as the journal's last run left it
    run            the number of the run to come
    token          changes with every run
    pruned_before  the time before which versions were pruned, if any. It outlasts a fresh start
    ordering       how the last run put a change log in order
#}
{% macro scd_checked_journal(journal, row) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% if (row.get('journal_format') or 1) | int > 1 %}
    {% do scd.scd_refuse(journal.label ~ ' was written by a later release of dbt-fabricscd. Upgrade to use it.') %}
  {% endif %}
  {% set is_current = (row.get('journal_is_current') or 0) | int == 1 %}
  {{ return(dict(
    journal, is_current=is_current, run=row['journal_run'] | int + 1 if is_current else 1,
    token=row.get('journal_token'), pruned_before=scd.scd_time_text(row.get('journal_pruned_before')),
    ordering=row['journal_ordering'] if is_current else none,
  )) }}
{% endmacro %}


{# The check that reads the last run, or none without a journal. #}
{% macro scd_journal_seal(history, journal) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set rows -%}
{{ scd.scd_journal_token_sql(journal) }} as latest
    left join {{ journal.runs }} as r on r.run = latest.last_run
    {%- if journal.fits %}
    cross join {{ scd.scd_fingerprint_sql(history, history.table) }} as found
    {%- endif %}
  {%- endset %}
  {% set is_current = 'case when r.versions = found.versions and r.checksum = found.checksum then 1 else 0 end' %}
  {{ return(journal.has_runs and scd.scd_check(
    'Compare the history with what the last run in its journal left.', rows,
    {'journal_run': 'r.run', 'journal_format': 'r.format', 'journal_is_current': is_current if journal.fits else 0},
    {
      'journal_token': 'journal_token', 'journal_ordering': 'r.ordering',
      'journal_pruned_before': 'cast(r.pruned_before as varchar(40))',
    }
  ) or none) }}
{% endmacro %}


{# The check that no run was recorded since the journal was read, or none without one. #}
{% macro scd_journal_check(journal, name='journal_token') %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {{ return(journal.has_runs and scd.scd_check(
    'No run was recorded meanwhile.', scd.scd_journal_token_sql(journal) ~ ' as latest',
    texts={name: 'journal_token'}, expected={name: scd.scd_literal(journal.token)}
  ) or none) }}
{% endmacro %}


{% macro scd_journal_token_sql(journal) -%}
(select max(run) as last_run, concat(max(run), ' ', max(started_at)) as journal_token from {{ journal.runs }})
{%- endmacro %}


{# A derived table of one row: the number of `rows`, and the sum of their checksums. #}
{% macro scd_fingerprint_sql(history, rows) -%}
(
        select count_big(*) as versions,
            coalesce(sum({{ (dbt if dbt.scd_quote else fabricscd).scd_checksum_sql(history) }}), 0) as checksum
        from {{ rows }}
    )
{%- endmacro %}


{# A number for all the values of a version. It is part of the stored format. #}
{% macro scd_checksum_sql(history) %}
  {% set scd, parts = dbt if dbt.scd_quote else fabricscd, [] %}
  {% for column in scd.scd_history_columns(history) | sort(case_sensitive=true, attribute='quoted')
      if column.type.family != 'other' %}
    {% do parts.append({'sql': column.quoted, 'type': column.type}) %}
  {% endfor %}
  {{ return('cast(' ~ scd.scd_md5_number_sql(scd.scd_hashed_text_sql(parts), 'int') ~ ' as bigint)') }}
{% endmacro %}


{% macro scd_history_columns(history) %}
  {{ return(history.data + history.meta.values() | list) }}
{% endmacro %}


{# The journal, for a reader or an operation that has no answer without it. #}
{% macro scd_current_journal(history, purpose) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set journal = scd.scd_journal(history) %}
  {% if not journal.is_current %}
    {% do scd.scd_refuse(purpose ~ ' needs a journal, and ' ~ (
      history.label ~ ' was changed or replaced since its last run. The next `dbt snapshot` starts one afresh.'
      if journal.exists and scd.scd_wants_journal(history) else
      history.label ~ ' has none yet. The next `dbt snapshot` starts one.' if scd.scd_wants_journal(history) else
      history.label ~ ' keeps none. Set `journal: true` under `meta.scd`, which remembers the runs from then on.'
    )) %}
  {% endif %}
  {{ return(journal) }}
{% endmacro %}
