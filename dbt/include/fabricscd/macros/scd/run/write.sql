{# What a run writes to a history that exists. #}

{#
  The parts of `scd_send_write` for a history that exists. They check it, alter its columns, and if `has_work` holds run
  `changes`. With a `journal`, they record that as `scd_run_recording` says.
#}
{% macro scd_changes_to_write(run, plan, journal, checks, changes, has_work, touched, counts) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set watches_journal = journal and not run.is_dry %}
  {% set write = {
    'checks': [scd.scd_columns_check(plan.history)] + checks
    + (scd.scd_journal_checks(plan, journal) if watches_journal else []),
    'verdicts': {'journal': scd.scd_journal_doubts_sql(plan)} if watches_journal else {},
  } %}
  {% if run.is_dry %}
    {{ return(write) }}
  {% endif %}
  {% set alterations = scd.scd_plan_alterations(plan) %}
  {% set recording = scd.scd_run_recording(run, plan, journal, touched, counts) if journal
    else {'preparations': [], 'changes': []} %}
  {% set preparations = scd.scd_alter_history(run, plan, alterations) + recording.preparations %}
  {{ return(dict(
    write, preparations=preparations, widens='widen' in alterations | map(attribute='action'),
    changes=[scd.scd_move_sentinel_sql(plan) if plan.is_thorough] + changes
      + [plan.probe.has_policy and scd.scd_require_visible_sql(plan.history, '@scd__versions + @scd__inserts')]
      + recording.changes,
    when=none if preparations else has_work ~ (' or @scd__moved > 0' if plan.is_thorough else ''),
  )) }}
{% endmacro %}


{#
  Sends the run's batch, and returns its row. If it raises one of `questions`, it writes nothing, and the macro `judge`
  either refuses or has the staged rows written after all.
#}
{% macro scd_send_judged(run, plan, name, write, questions, judge) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set row = scd.scd_send_write(run, plan, name, dict(write, verdicts=dict(write.verdicts, question=questions))) %}
  {% if row['verdict'] != 'question' %}
    {{ return(row) }}
  {% endif %}
  {% do judge(run, plan, row) %}
  {{ return(scd.scd_send_write(run, plan, 'write', dict(write, stage=none))) }}
{% endmacro %}


{# The statements that carry out `alterations`, once the catalog has said which statistics would block them. #}
{% macro scd_alter_history(run, plan, alterations) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set retyped = alterations | selectattr('action', 'in', ('widen', 'rebuild'))
    | map(attribute='column.stored.name') | list %}
  {% set found = scd.scd_send(run.log, 'statistics', scd.scd_blocking_statistics_sql(plan, retyped))
    if retyped and scd.scd_has_statistics(plan.probe) else [] %}
  {% set statistics = found | map(attribute='name') | list %}
  {{ return(alterations and [scd.scd_protection_guard_sql(plan.history, alterations)]
    + scd.scd_alter_sql(plan.history, plan.history.local, alterations, statistics)) }}
{% endmacro %}


{# What a try returns once it has written, or has found nothing to write. #}
{% macro scd_outcome(run, plan, summary) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% do scd.scd_warn_about_rows(plan, summary) %}
  {{ return({'summary': summary, 'alterations': scd.scd_plan_alterations(plan), 'notes': run.notes}) }}
{% endmacro %}
