{#
  The route for a snapshot that has a table. One batch stages the changes, checks them and writes them.
  If that raises a question, it writes nothing, and the judge either refuses or has the staged rows written after all.
#}
{% macro scd_run_compare(run, plan) %}
  {% set scd, history = dbt if dbt.scd_quote else fabricscd, plan.history %}
  {% set newest = scd.scd_newest_time(run, plan) %}
  {% set changes = scd.scd_staging_ctes(plan, 'scd_changes_sql', scd.scd_lookback_bound(plan, newest)) %}
  {% set found = scd.scd_find_journal(history, run.log) if scd.scd_wants_journal(history) else none %}
  {% set journal = found and scd.scd_expected_journal(found) %}
  {% set checks = [
    scd.scd_columns_check(history), scd.scd_tally(plan), scd.scd_changing_keys_check(plan),
    scd.scd_survey(plan, newest),
  ] %}
  {% set questions = scd.scd_questions_sql(plan) + [found and scd.scd_journal_question_sql(found)] %}
  {% set row = scd.scd_send_write(run, plan, 'compare and write', dict(
    scd.scd_changes_to_write(run, plan, journal),
    stage=scd.scd_stage_sql(plan, changes),
    checks=checks + [found and scd.scd_journal_seal(history, found)],
    verdicts=dict(scd.scd_setbacks_sql(plan), question=questions),
  )) %}

  {% if row['verdict'] == 'question' %}
    {% do scd.scd_judge(run, plan, scd.scd_summary(row)) %}
    {% set journal = found and dict(scd.scd_checked_journal(found, row), ordering=none) %}
    {% set row = scd.scd_send_write(run, plan, 'write', dict(
      scd.scd_changes_to_write(run, plan, journal),
      checks=checks + [found and scd.scd_journal_check(journal)], verdicts=scd.scd_setbacks_sql(plan),
    )) %}
  {% endif %}
  {% if row['verdict'] %}
    {{ return(scd.scd_setback(run, plan, row)) }}
  {% endif %}
  {{ return(scd.scd_outcome(plan, scd.scd_summary(row), journal)) }}
{% endmacro %}


{#
  When the plan will not do. The usual comparison reads neither former sentinels nor the columns that `updated_at`
  stands for, and cannot tell which key is repeated among the unchanged ones.
#}
{% macro scd_setbacks_sql(plan) %}
  {% set unsure = '@scd__unsure > 0' if plan.strategy == 'timestamp' else none %}
  {{ return({
    'read_once': [] if plan.reads_once else ['@scd__uneven > 0'],
    'thorough': [] if plan.is_thorough else ['@scd__unsettled > 0', unsure],
  }) }}
{% endmacro %}


{# The time that `lookback` counts back from, or none if the run reads the whole source. #}
{% macro scd_newest_time(run, plan) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% if not plan.settings.lookback or scd.scd_flag_var('scd_full_scan') or plan.time.is_new %}
    {{ return(none) }}
  {% endif %}
  {{ return(scd.scd_time_text(scd.scd_send(run.log, 'lookback', scd.scd_newest_time_sql(plan))[0]['newest'])) }}
{% endmacro %}
