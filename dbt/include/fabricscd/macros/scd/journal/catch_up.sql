{#
  Before anything else is recorded, the journal must *catch up* with its history: be started or upgraded, take on its
  columns and protection, and record what something else has written to it.
#}

{#
  Reads the journal, which is fitted to the history, and returns it as it will be once it has caught up, with
    statements  that get it there, in the transaction that its `checks` start
    rows        what to read its entries from until then; `stand_in`, the same with the deliveries that are inferred
    before      the journal as it was read
    outside     the counts of the run that records an outside write, if there is one
    warnings    to give once all that is committed
  A write that is found counts as the run `action`, or as part of the last run if `extends` lists its start.
  If the history is gone or empty, `if_lost` says whether to refuse, to record that, or to leave it unrecorded.
#}
{% macro scd_catch_up(history, journal, log=none, action='outside', extends=[], if_lost='refuse') %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set journal = scd.scd_read_journal(history, journal, log) %}
  {% set is_lost = journal.last.versions > 0 and journal.found == 0 %}
  {% do scd.scd_refuse_lost(history, journal) if is_lost and if_lost == 'refuse' %}
  {% set protection = scd.scd_protection_of(history.probe, history.database, history.probe.exists and history.local) %}
  {% set after = scd.scd_altered_journal(
    history, journal, not journal.exists and protection.policies and history.probe.fabric
  ) %}
  {% set before = dict(journal, rows=scd.scd_entries_sql(history, journal)) %}
  {% set is_doubtful = journal.exists and not journal.is_old and (journal.alterations or not journal.is_current) %}
  {% set outside = is_doubtful and not (is_lost and if_lost == 'leave')
    and scd.scd_outside_counts(history, before, log) %}
  {% set extends = journal.last.started_at in extends and journal.last.action in ('first load', 'snapshot') %}

  {% set shaping = scd.scd_alter_journal_sql(history, journal) if journal.exists
    else scd.scd_create_entries_sql(history, journal, protection.policies != []) + [scd.scd_create_runs_sql(journal)] %}
  {% set is_new_run = not journal.exists or journal.is_old or outside and not extends %}
  {% set after = dict(after, run=journal.run if is_new_run else journal.last.run) %}
  {% if not journal.exists %}
    {% set recording = scd.scd_each_exec_sql(scd.scd_start_journal_sql(history, after)) %}
  {% elif journal.is_old %}
    {% set recording = scd.scd_upgrade_journal_sql(history, after) %}
  {% else %}
    {% set recording = scd.scd_each_exec_sql(scd.scd_record_found_sql(history, after, outside, is_new_run and action))
      if is_doubtful and not (is_lost and if_lost == 'leave') else [] %}
  {% endif %}
  {% set deliveries = scd.scd_fit_deliveries(history, after, before, log) %}
  {{ return(dict(
    after, run=after.run + 1, rows=before.rows, stand_in=deliveries.rows, outside=outside, before=journal,
    warnings=([scd.scd_outside_warning(history, outside)] if outside and action == 'outside' else [])
    + deliveries.warnings,
    statements=shaping + scd.scd_protect_journal_sql(history, journal, protection) + recording + deliveries.statements,
  )) }}
{% endmacro %}


{# What follows FROM to read the entries as they will be once the journal has its `columns` and the present format. #}
{% macro scd_entries_sql(history, journal) -%}
  {%- set scd = dbt if dbt.scd_quote else fabricscd -%}
  {%- if not journal.exists -%}
({{ scd.scd_with_runs_sql(journal, scd.scd_version_entries_sql(history, journal), 1) }}) as entries
  {%- elif journal.is_old -%}
({{ scd.scd_upgraded_entries_sql(history, journal) }}) as entries
  {%- elif journal.alterations -%}
(select {{ scd.scd_journal_columns_sql(journal, 'prior') }}, {{ scd.scd_entry_fields() | join(', ') }}
    from {{ journal.entries }}) as entries
  {%- else -%}
{{ journal.entries }}
  {%- endif -%}
{%- endmacro %}


{# The first run of a journal that begins beside a history. #}
{% macro scd_start_journal_sql(history, journal) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {{ return([
    scd.scd_record_sql(history, journal, [scd.scd_version_entries_sql(history, journal)], true),
    scd.scd_record_run_sql(history, journal, 'start', leads_up=true),
  ]) }}
{% endmacro %}


{#
  Records the `outside` write as a new run `action`, or without one as part of the last run. If there is no such write,
  only the fingerprint has moved, as when another server spells a value another way.
#}
{% macro scd_record_found_sql(history, journal, outside, action) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {{ return([
    outside and history.probe.has_policy and scd.scd_require_exempt_sql(history),
    outside and scd.scd_record_sql(history, journal, [scd.scd_changed_versions_sql(history, journal)]),
    scd.scd_record_run_sql(history, journal, action, outside, true, action == 'outside') if action
      else scd.scd_extend_run_sql(history, journal),
  ]) }}
{% endmacro %}


{% macro scd_outside_warning(history, counts) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {{ return(
    'something else has written to ' ~ history.label ~ ' since its last run (versions: ' ~ scd.scd_report_counts(counts)
    ~ '). The journal has that as an `outside` run, which `scd_undo` can take back.'
  ) }}
{% endmacro %}


{% macro scd_refuse_lost(history, journal) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set remedy = 'Its journal is too old for `scd_undo`: bring it back with `scd_restore`' if journal.is_old else
    "Bring it back with `dbt run-operation scd_undo --args '{snapshot: " ~ history.name ~ ", apply: true}'`" %}
  {% do scd.scd_refuse(
    history.label ~ ' is ' ~ ('empty' if history.probe.exists else 'gone') ~ ', but its last run left '
    ~ scd.scd_count(journal.last.versions, 'version') ~ '. ' ~ remedy
    ~ '. To start again without that history, drop its journal: `'
    ~ scd.scd_journal_drop_sql(journal) ~ '` Nothing was written.'
  ) %}
{% endmacro %}
