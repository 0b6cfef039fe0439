{# The route for a plain snapshot that has a table. One batch stages the changes, checks them and writes them. #}
{% macro scd_run_compare(run, plan, journal) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set newest = scd.scd_newest_time(run, plan) %}
  {% set stage = scd.scd_stage_sql(
    plan, scd.scd_staging_ctes(plan, 'scd_changes_sql', scd.scd_lookback_bound(plan, newest))
  ) %}
  {% set checks = [scd.scd_tally(plan), scd.scd_changing_keys_check(plan), scd.scd_survey(plan, newest)] %}
  {% set merge = '-- End the open versions of the keys that change, and insert the new ones.\n'
    ~ scd.scd_chosen_merge_sql(plan) %}
  {% set write = scd.scd_changes_to_write(
    run, plan, journal, checks, [merge], '@scd__writes > 0',
    journal and scd.scd_written_keys_sql(plan, scd.scd_altered_history(plan)), journal and scd.scd_counts_of(checks)
  ) %}
  {% set write = dict(write, stage=stage, verdicts=dict(write.verdicts, **scd.scd_setbacks_sql(plan))) %}
  {% set share = scd.scd_most_changes(plan) %}
  {% set questions = scd.scd_questions_sql(plan)
    + [scd.scd_deletion_question_sql(plan), share != 1 and '@scd__changed > ' ~ share ~ ' * @scd__live'] %}
  {% set row = scd.scd_send_judged(run, plan, 'compare and write', write, questions, scd.scd_judge) %}
  {{ return(scd.scd_setback(run, plan, row) if row['verdict'] else scd.scd_outcome(run, plan, scd.scd_summary(row))) }}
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
  {% if not plan.settings.lookback or scd.scd_flag_var('scd_full_scan') or plan.columns | rejectattr('stored') | list %}
    {{ return(none) }}
  {% endif %}
  {{ return(scd.scd_time_text(scd.scd_send(run.log, 'lookback', scd.scd_newest_time_sql(plan))[0]['newest'])) }}
{% endmacro %}
