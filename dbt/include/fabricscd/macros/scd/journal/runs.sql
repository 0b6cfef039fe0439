{# The journal's table of runs. #}

{% macro scd_run_counts() %}
  {{ return([
    'new', 'changed', 'deleted', 'returned', 'overwritten', 'applied', 'known', 'late', 'corrected', 'restated'
  ]) }}
{% endmacro %}


{# Its columns, with their types. #}
{% macro scd_run_fields() %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set number, count, time = scd.scd_type('int'), scd.scd_type('bigint'), scd.scd_type('datetime2', none, 6) %}
  {% set fields = {
    'run': number, 'action': scd.scd_type('varchar', 20), 'clock': time, 'invocation_id': scd.scd_type('varchar', 64)
  } %}
  {% do fields.update(fields.fromkeys(scd.scd_run_counts(), count)) %}
  {{ return(dict(
    fields, versions=count, undone_by=number, format=number, started_at=time, checksum=count, pruned_before=time,
    route=scd.scd_type('varchar', 10), layout=scd.scd_type('varchar', 8000),
  )) }}
{% endmacro %}


{#
  The journal, with what its last run and the history's rows say:
    last    that run, or an empty one
    run     the number of the next
    found   the number of the history's versions; `is_current`, whether their fingerprint is that of the last run
    checks  that all this still holds
#}
{% macro scd_read_journal(history, journal, log=none) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set checks = [scd.scd_last_run_check(journal), scd.scd_fingerprint_check(history, journal)] | select | list %}
  {% set layouts = scd.scd_old_layouts_sql(journal) if journal.is_old
    else '(select run, route, layout from ' ~ journal.runs ~ ')' %}
  {% set more = '\nleft join ' ~ layouts ~ ' as layouts on run = journal_run' if journal.exists else '' %}
  {% set row = scd.scd_send(log, 'last run',
    'select * from ' ~ scd.scd_checks_sql(checks) ~ more ~ scd.scd_end_sql(history))[0] %}
  {% if row.get('journal_format') | int > 2 %}
    {% do scd.scd_refuse(journal.label ~ ' was written by a later release of dbt-fabricscd. Upgrade to use it.') %}
  {% elif journal.exists and not row['journal_run'] %}
    {% do scd.scd_refuse_broken_journal(history, journal) %}
  {% endif %}
  {% set last = {
    'run': row.get('journal_run') | int, 'action': row.get('journal_action'),
    'versions': row.get('journal_versions') | int,
    'started_at': scd.scd_time_text(row.get('journal_started_at')), 'route': row.get('route'),
    'layout': fromjson(row['layout']) if row.get('layout') else none,
    'ordering': row.get('ordering'), 'had_extracts': row.get('extracts') | int > 0,
  } %}
  {% set unchanged = [
    scd.scd_columns_check(history), scd.scd_table_check('has_journal', journal.tables.runs.local, journal.exists)
  ] %}
  {% for check in checks %}
    {% do unchanged.append(scd.scd_unchanged_since(check, row)) %}
  {% endfor %}
  {% set is_current = last.versions == row['found_versions'] and row.get('journal_checksum') == row['found_checksum'] %}
  {{ return(dict(
    journal, last=last, run=last.run + 1, found=row['found_versions'] | int, is_current=is_current, checks=unchanged,
  )) }}
{% endmacro %}


{# The check that reads the last run, or none without a journal. `more` are further numbers. #}
{% macro scd_last_run_check(journal, more={}) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {{ return(journal.exists and scd.scd_check(
    'Read the last run in the journal.',
    journal.runs ~ ' where run = (select max(run) from ' ~ journal.runs ~ ')',
    dict(
      more, journal_run='max(run)', journal_format='max(format)', journal_versions='max(versions)',
      journal_checksum='max(checksum)',
    ),
    {'journal_started_at': 'cast(max(started_at) as varchar(40))', 'journal_action': 'max(action)'}
  ) or none) }}
{% endmacro %}


{% macro scd_fingerprint_check(history, journal) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {{ return(scd.scd_check(
    'Sum up the history, to tell whether it is as that run left it.',
    scd.scd_fingerprint_sql(history, journal) ~ ' as found',
    {'found_versions': 'versions', 'found_checksum': 'checksum'}
  )) }}
{% endmacro %}


{#
  The statement that records the run `journal.run`, after its entries. `values` are SQL by column. Its time is the
  clock, or a tick earlier if it only `leads_up` to another run, but always after that of every run before. Unless it
  `recounts`, only its own entries are read. On Fabric only a MERGE conflicts with a rival's.
#}
{% macro scd_record_run_sql(history, journal, action, values={}, recounts=false, leads_up=false) -%}
  {%- set scd = dbt if dbt.scd_quote else fabricscd -%}
  {%- set clock = scd.scd_time_sql(
    scd.scd_time_plus(history.probe.clock, -1 / 3600000000) if leads_up else history.probe.clock
  ) -%}
  {%- set values = dict({
    'run': journal.run, 'action': "'" ~ action ~ "'",
    'clock': 'case when latest >= ' ~ clock ~ ' then dateadd(microsecond, 1, latest) else ' ~ clock ~ ' end',
    'invocation_id': scd.scd_literal(invocation_id)[1:], 'format': 2, 'started_at': scd.scd_time_sql(history.probe.now),
    'versions': 'totals.versions' ~ ('' if recounts else ' + coalesce(last_run.versions, 0)'),
    'checksum': 'totals.checksum' ~ ('' if recounts else ' + coalesce(last_run.checksum, 0)'),
    'pruned_before': 'last_run.pruned_before', 'route': 'last_run.route', 'layout': 'last_run.layout',
  }, **values) -%}
  {%- set names = '"' ~ values | join('", "') ~ '"' -%}
  {%- set query -%}
select
    {%- for name, value in values.items() %}
        {{ value }} as "{{ name }}"{{ ',' if not loop.last }}
    {%- endfor %}
    from {{ scd.scd_recorded_totals_sql(journal, recounts) }} as totals
    cross join (select max(clock) as latest from {{ journal.runs }}) as clocks
    left join {{ journal.runs }} as last_run on last_run.run = {{ journal.run }} - 1
  {%- endset -%}
  {%- if scd.scd_writes_by_merge(history.probe) -%}
merge into {{ journal.runs }} as runs
using (
    {{ query }}
) as this_run on runs.run = this_run.run
when not matched then insert ({{ names }})
    values (this_run."{{ values | join('", this_run."') }}"){{ scd.scd_end_sql(history) }}
  {%- else -%}
insert into {{ journal.runs }} ({{ names }})
{{ query }};
  {%- endif -%}
{%- endmacro %}


{# The same for a run that is recorded already, and has done more since. #}
{% macro scd_extend_run_sql(history, journal, values={}) -%}
  {%- set scd = dbt if dbt.scd_quote else fabricscd -%}
update runs set versions = totals.versions, checksum = totals.checksum
  {%- for name, value in values.items() %}, "{{ name }}" = {{ value }}{% endfor %}
from {{ journal.runs }} as runs
cross join {{ scd.scd_recorded_totals_sql(journal, true) }} as totals
where runs.run = {{ journal.run }}{{ scd.scd_end_sql(history) }}
{%- endmacro %}


{# The fingerprint of all the versions that stand, or else how far the run has moved it. #}
{% macro scd_recorded_totals_sql(journal, of_all) -%}
  {%- set scd = dbt if dbt.scd_quote else fabricscd -%}
  {%- set sign = 'case when scd__until is null then 1 else -1 end' -%}
(
        select coalesce(sum(cast({{ sign }} as bigint)), 0) as versions,
            coalesce(sum({{ sign }} * {{ scd.scd_checksum_sql(journal.columns, 'target') }}), 0) as checksum
        from {{ journal.entries }}
        where scd__type = 'version'
            and {{ scd.scd_stands_sql() if of_all
            else '(scd__run = ' ~ journal.run ~ ' or scd__until = ' ~ journal.run ~ ')' }}
    )
{%- endmacro %}


{# "2 new, 1 changed", from a run's row or from counts by name. #}
{% macro scd_report_counts(row) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set counts = [] %}
  {% for name in scd.scd_run_counts() if row.get(name) %}
    {% do counts.append(scd.scd_number(row[name] | int) ~ ' ' ~ name) %}
  {% endfor %}
  {{ return(counts | join(', ')) }}
{% endmacro %}
