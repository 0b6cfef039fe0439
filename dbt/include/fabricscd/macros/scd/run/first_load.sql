{# The route for a plain snapshot that has no table yet: load the versions, check them, and publish them. #}
{% macro scd_run_first_load(run, plan, journal) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set checks = scd.scd_first_load_checks(plan) %}
  {% set write = scd.scd_versions_to_publish(
    run, plan, journal, scd.scd_first_versions_sql(plan), plan.stage, checks, scd.scd_counts_of(checks)
  ) %}
  {% set questions = ['@scd__faults > 0', '@scd__keys < @scd__new'] %}
  {% set row = scd.scd_send_write(run, plan, 'first load', dict(write, verdicts={'question': questions})) %}
  {% if row['verdict'] == 'question' %}
    {% do scd.scd_refuse_faults(run, plan, scd.scd_first_faults_sql(plan)) %}
  {% elif row['verdict'] %}
    {{ return(scd.scd_setback(run, plan, row)) }}
  {% endif %}
  {{ return(scd.scd_outcome(run, plan, scd.scd_summary(dict(row.items(), writes=row['new'])))) }}
{% endmacro %}


{#
  The parts of `scd_send_write` that make the table `versions`, which `stage` fills, the history, with its `journal`.
#}
{% macro scd_versions_to_publish(run, plan, journal, stage, versions, checks, counts) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set recording = scd.scd_first_recording(plan, journal, versions, counts) if journal
    else {'stage': '', 'changes': []} %}
  {% do run.update({'creating': true}) %}
  {{ return({
    'stage': [stage, recording.stage] | select | join('\n\n'), 'verdicts': {},
    'checks': [scd.scd_table_check('has_table', plan.history.local, false)] + checks,
    'changes': [scd.scd_publish_sql(plan, versions)] + recording.changes,
  }) }}
{% endmacro %}
