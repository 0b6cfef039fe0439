{# A run's part in the journal. #}

{#
  The journal as a run writes to it before it has read the last run: as current, if it has the history's columns.
  The checks' variables then stand in for what that run says.
#}
{% macro scd_expected_journal(journal) %}
  {% set unread = (dbt if dbt.scd_quote else fabricscd).scd_checked_journal(journal, {}) %}
  {% set carried = {'pruned_before': 'cast(@scd__journal_pruned_before as datetime2(6))'} %}
  {{ return(dict(unread, is_current=true, run='@scd__journal_run + 1', carried=carried) if journal.fits else unread) }}
{% endmacro %}


{# True unless the last run, if there is one, bears that out. #}
{% macro scd_journal_question_sql(journal) %}
  {{ return(journal.has_runs and '@scd__journal_is_current = 0 or @scd__journal_format > 1') }}
{% endmacro %}


{# Statements that bring the journal to the shape and the protection that the history has after `alterations`. #}
{% macro scd_prepare_journal(plan, journal, alterations) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set renames = {} %}
  {% for alteration in alterations if alteration.action == 'rename' %}
    {% do renames.update({alteration.column.stored.name: alteration.column.target}) %}
  {% endfor %}
  {% set altering = scd.scd_alter_sql(plan, journal.tables.entries.local, alterations) if journal.is_current else [] %}
  {% set upkeep = scd.scd_journal_upkeep_sql(scd.scd_altered_history(plan), journal, renames) %}
  {{ return(altering + ([upkeep] if upkeep else [])) }}
{% endmacro %}


{#
  `changes`, after a statement that saves the versions that they touch, and before one that records the run.
  Its counts are those of `summary`, or else the checks' variables.
#}
{% macro scd_journalled(plan, summary, journal, changes, alterations) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set saved_all = journal.is_current and not (alterations or plan.own_merge) %}
  {% set history, journal = scd.scd_altered_history(plan), dict(journal, is_current=true) %}
  {% set values = dict(scd.scd_counts_of(summary), **journal.get('carried', {})) %}
  {% for name in scd.scd_tally(plan).numbers if name in values and not summary %}
    {% do values.update({name: '@scd__' ~ name}) %}
  {% endfor %}
  {% set saving = scd.scd_journal_before_sql(history, journal, scd.scd_touched_ids_sql(plan)) %}
  {% set recording = scd.scd_journal_after_sql(history, journal, 'snapshot', values, saved_all) %}
  {{ return(
    ['-- Save the versions that are about to change in the journal.\n' ~ saving] + changes
    + ['-- Record the run.\n' ~ recording]
  ) }}
{% endmacro %}


{#
  Statements that start the journal of a history that was just created. A backfill gives its `summary` and `entries`.
#}
{% macro scd_first_journal_sql(plan, journal, summary=none, entries='') -%}
  {%- set scd = dbt if dbt.scd_quote else fabricscd -%}
  {%- set history, started = scd.scd_altered_history(plan), dict(journal, is_current=true, pruned_before=none) -%}
  {%- set counts = scd.scd_counts_of(summary) if summary else dict(scd.scd_counts_of(none), new='found.versions') -%}
{{ scd.scd_journal_upkeep_sql(history, journal) }}
{{ scd.scd_exec_sql(entries ~ '\n' ~ scd.scd_journal_after_sql(history, started, 'first load', counts)) }};
{%- endmacro %}


{% macro scd_counts_of(summary) %}
  {% set counts = {} %}
  {% for name in (dbt if dbt.scd_quote else fabricscd).scd_run_counts() %}
    {% do counts.update({name: summary[name] if summary else 0}) %}
  {% endfor %}
  {{ return(counts) }}
{% endmacro %}


{# What the result line says of the journal. Losing one is worth a warning as well. #}
{% macro scd_journal_notes(plan, journal) %}
  {% if not journal or journal.is_current or not (journal.exists or plan.probe.exists) %}
    {{ return([]) }}
  {% elif journal.exists %}
    {% do (dbt if dbt.scd_quote else fabricscd).scd_warn(
      plan.history.label ~ ' was dropped, replaced or written by something else since its last run, so its journal '
      ~ 'starts afresh. `known_at` and `scd_undo` reach back no further than this run.'
    ) %}
  {% endif %}
  {{ return(['start the journal' ~ (' afresh' if journal.exists else '')]) }}
{% endmacro %}
