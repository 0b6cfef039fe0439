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
      {% do lines.append(history.label ~ ': ' ~ (scd.scd_report_status(history, row[0]) if row else 'no table')) %}
    {% endfor %}
  {% endfor %}
  {% do scd.scd_report_lines(lines) %}
{% endmacro %}


{# The histories of `specs`, which share a database, each with its `journal`. One query stands in for their probes. #}
{% macro scd_status_histories(probe, specs) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set found, histories = {}, [] %}
  {% for row in scd.scd_fetch(scd.scd_status_catalog_sql(specs)) %}
    {% do found.setdefault((row['place'] | int, row['part']), []).append(row) %}
  {% endfor %}
  {% for spec in specs %}
    {% set rows = found.get((loop.index0, 'history'), []) %}
    {% set history = scd.scd_history_of(spec, probe=dict(
      probe, exists=rows != [], columns=scd.scd_read_columns(rows),
      sentinel=scd.scd_time_text(rows[0]['sentinel']) if rows else none,
    )) %}
    {% set entries = scd.scd_read_columns(found.get((loop.index0, 'entries'), [])) %}
    {% set journal = scd.scd_found_journal(history, entries, (loop.index0, 'runs') in found) %}
    {% do histories.append(dict(history, journal=journal)) %}
  {% endfor %}
  {{ return(histories) }}
{% endmacro %}


{% macro scd_status_catalog_sql(specs) -%}
  {%- set scd = dbt if dbt.scd_quote else fabricscd -%}
  {%- set tables = [] -%}
  {%- for spec in specs -%}
    {%- set place, sentinel = loop.index0, scd.scd_given_time_sql(spec.sentinel or 'null') -%}
    {%- for part, names in dict(scd.scd_journal_tables(spec), history=spec).items() -%}
      {%- do tables.append(
        '(' ~ place ~ ", '" ~ part ~ "', object_id(" ~ scd.scd_literal(names.local) ~ '), cast('
        ~ (sentinel if part == 'history' else 'null') ~ ' as datetimeoffset))'
      ) -%}
    {%- endfor -%}
  {%- endfor -%}
{{ scd.scd_use_sql(specs[0].database) }}
select place, part, cast(cast(switchoffset(sentinel, '+00:00') as datetime2) as varchar(40)) as sentinel,
    {{ scd.scd_catalog_columns_sql() }}
from (values {{ tables | join(',\n    ') }}) as wanted (place, part, id, sentinel)
join sys.columns as c on c.object_id = wanted.id
left join sys.types as t on t.user_type_id = c.system_type_id
order by c.column_id;
{%- endmacro %}


{% macro scd_status_sql(history, place) -%}
  {%- set scd = dbt if dbt.scd_quote else fabricscd -%}
  {%- set journal = history.journal if scd.scd_wants_journal(history) and history.journal.has_runs else none -%}
select {{ place }} as place, live, total, cast(last_change as varchar(40)) as last_change,
    {{ 'journal_is_current' if journal else '0 as journal_is_current' }}, {{ scd.scd_report_run_sql(not journal) }}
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
cross join {{ scd.scd_checks_sql([scd.scd_journal_seal(history, journal)]) }}
left join {{ journal.runs }} on run = journal_run
  {%- endif -%}
{%- endmacro %}


{% macro scd_report_status(history, row) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {{ return(
    scd.scd_count(row['live'] | int, 'live key') ~ ', ' ~ scd.scd_count(row['total'] | int, 'version')
    ~ (', last change ' ~ scd.scd_short_time(row['last_change']) if row['last_change'] else '') ~ '; '
    ~ (scd.scd_report_run(row) if row['journal_is_current'] | int
      else 'no journal' if row['run'] is none else 'written by something else since its last run')
  ) }}
{% endmacro %}


{# What `scd_report_run` reads, from the table of runs or as NULLs. #}
{% macro scd_report_run_sql(is_blank=false) -%}
  {%- for name, type in (dbt if dbt.scd_quote else fabricscd).scd_run_columns().items()
      if type == 'bigint' and name != 'checksum' or name in ('run', 'action', 'clock') -%}
cast({{ 'null' if is_blank else '"' ~ name ~ '"' }} as {{ 'varchar(40)' if name == 'clock' else type }}) as "{{ name }}"
    {{- ', ' if not loop.last }}
  {%- endfor -%}
{%- endmacro %}


{% macro scd_report_run(row) %}
  {% set scd, counts = dbt if dbt.scd_quote else fabricscd, [] %}
  {% for name in scd.scd_run_counts() if row[name] %}
    {% do counts.append(scd.scd_number(row[name] | int) ~ ' ' ~ name) %}
  {% endfor %}
  {{ return(
    'run ' ~ row['run'] ~ ' (' ~ row['action'] ~ ') at ' ~ scd.scd_short_time(row['clock'])
    ~ (': ' ~ counts | join(', ') if counts else '')
  ) }}
{% endmacro %}
