{# One line for each snapshot, or for the one named. The number of statements does not depend on theirs. #}
{% macro scd_status(snapshot=none) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set specs, lines = scd.scd_history_specs(snapshot), [] %}
  {% set probe = scd.scd_probe(dict(specs[0], any_table=true)) %}
  {% for database, group in specs | groupby('database') %}
    {% set histories, queries = scd.scd_status_histories(probe, group), [] %}
    {% for history in histories %}
      {% do queries.append(scd.scd_status_sql(history, loop.index0)) if history.probe.exists %}
    {% endfor %}
    {% set rows = scd.scd_fetch(queries | join('\nunion all\n') ~ ';') if queries else [] %}
    {% for history in histories %}
      {% set row = rows | selectattr('place', 'eq', loop.index0) | list %}
      {% do lines.append(history.label ~ ': ' ~ (scd.scd_report_status(history, row[0]) if row
        else 'no table; `scd_undo` brings it back from its journal' if history.journal else 'no table')) %}
    {% endfor %}
  {% endfor %}
  {% do scd.scd_report_lines(lines) %}
{% endmacro %}


{# The histories of `specs`, which share a database, each with its `journal`. Two queries stand in for their probes. #}
{% macro scd_status_histories(probe, specs) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set tables, sentinels, histories = [], [], [] %}
  {% for spec in specs %}
    {% set journal = scd.scd_journal_tables(spec) %}
    {% do tables.extend([spec, journal.runs, journal.entries]) %}
    {% set sentinel = 'switchoffset(cast(' ~ scd.scd_given_time_sql(spec.sentinel or 'null')
      ~ " as datetimeoffset), '+00:00')" %}
    {% do sentinels.append('cast(cast(' ~ sentinel ~ ' as datetime2) as varchar(40)) as sentinel_' ~ loop.index) %}
  {% endfor %}
  {% set row = scd.scd_fetch('select ' ~ sentinels | join(',\n    ') ~ ';')[0] %}
  {% for columns, runs, entries in scd.scd_columns_of(probe, tables) | batch(3) %}
    {% set history = scd.scd_history_of(specs[loop.index0], probe=dict(
      probe, exists=columns != [], columns=columns, sentinel=scd.scd_time_text(row[loop.index0])
    )) %}
    {% set journal = scd.scd_found_journal(history, runs, entries) %}
    {% set is_kept = journal.exists and scd.scd_wants_journal(history) %}
    {% do histories.append(dict(
      history, journal=(scd.scd_fit_journal(history, journal) if columns else journal) if is_kept else none
    )) %}
  {% endfor %}
  {{ return(histories) }}
{% endmacro %}


{% macro scd_status_sql(history, place) -%}
  {%- set scd = dbt if dbt.scd_quote else fabricscd -%}
  {%- set journal = history.journal -%}
select {{ place }} as place, live, total, cast(last_change as varchar(40)) as last_change,
    {{ 'case when versions = found_versions and checksum = found_checksum then 1 else 0 end' if journal else 0 }}
        as is_current,
    {{ scd.scd_report_run_sql(not journal) }}
from (
    select coalesce(sum(is_live), 0) as live, coalesce(sum(total), 0) as total, max(last_change) as last_change
    from (
        select max(case when scd__to is null then 1 - scd__deleted else 0 end) as is_live, count_big(*) as total,
            max(coalesce(scd__to, scd__from)) as last_change
        from {{ scd.scd_history_versions_sql(history, history.key, [], false, scd.scd_time_sql(none)) }} as versions
        group by {{ history.key | map(attribute='alias') | join(', ') }}
    ) as by_key
) as totals
  {%- if journal %}
cross join {{ scd.scd_checks_sql([scd.scd_last_run_check(journal), scd.scd_fingerprint_check(history, journal)]) }}
left join {{ journal.runs }} on run = journal_run
  {%- endif -%}
{%- endmacro %}


{# A fingerprint that has moved may only be spelled another way, so then the rows are compared. #}
{% macro scd_report_status(history, row) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set journal = history.journal %}
  {% set is_changed = journal and not row['is_current'] | int
    and (journal.is_old
      or scd.scd_outside_counts(history, dict(journal, rows=scd.scd_entries_sql(history, journal)))) %}
  {{ return(
    scd.scd_count(row['live'] | int, 'live key') ~ ', ' ~ scd.scd_count(row['total'] | int, 'version')
    ~ (', last change ' ~ scd.scd_short_time(row['last_change']) if row['last_change'] else '') ~ '; '
    ~ ('no journal' if not journal else 'written by something else since its last run'
      if is_changed else scd.scd_report_run(row))
  ) }}
{% endmacro %}


{# What `scd_report_run` reads, from the table of runs or as NULLs. #}
{% macro scd_report_run_sql(is_blank=false) -%}
  {%- set scd = dbt if dbt.scd_quote else fabricscd -%}
  {%- set types = dict(scd.scd_run_fields(), clock=scd.scd_type('varchar', 40)) -%}
  {%- for name in ['run', 'action', 'clock'] + scd.scd_run_counts() -%}
cast({{ 'null' if is_blank else '"' ~ name ~ '"' }} as {{ types[name].sql }}) as "{{ name }}"{{ ', ' if not loop.last }}
  {%- endfor -%}
{%- endmacro %}


{% macro scd_report_run(row) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set counts = scd.scd_report_counts(row) %}
  {{ return(
    'run ' ~ row['run'] ~ ' (' ~ row['action'] ~ ') at ' ~ scd.scd_short_time(row['clock'])
    ~ (': ' ~ counts if counts else '')
  ) }}
{% endmacro %}
