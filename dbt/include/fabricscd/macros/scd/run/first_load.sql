{# The route for a snapshot that has no table yet: load the versions, check them, and publish them. #}
{% macro scd_run_first_load(run, plan) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set journal = scd.scd_journal(plan.history, run.log) if scd.scd_wants_journal(plan.history) else none %}
  {% do run.update({'creating': true}) %}
  {% set row = scd.scd_send_write(run, plan, 'first load', {
    'stage': scd.scd_first_versions_sql(plan),
    'checks': [scd.scd_table_check('has_table', plan.history.local, false)] + scd.scd_first_load_checks(plan),
    'verdicts': {'question': ['@scd__faults > 0', '@scd__keys < @scd__new']},
    'changes': [scd.scd_publish_sql(plan, plan.stage), journal and scd.scd_first_journal_sql(plan, journal)],
  }) %}
  {% if row['verdict'] == 'question' %}
    {% do scd.scd_refuse_faults(run, plan, scd.scd_first_faults_sql(plan)) %}
  {% elif row['verdict'] %}
    {{ return(scd.scd_setback(run, plan, row)) }}
  {% endif %}
  {{ return(scd.scd_outcome(plan, scd.scd_summary(dict(row.items(), writes=row['new'])), journal)) }}
{% endmacro %}
