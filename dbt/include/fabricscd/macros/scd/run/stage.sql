{# Fills the staging table and returns its summary, unless that calls for a refusal. #}
{% macro scd_stage(plan) %}
  {% set scd = context.get('fabricscd', dbt) %}
  {% for _ in range(5) %}
    {% set sql = scd.scd_stage_sql(plan, scd.scd_chosen_changes_sql(plan)) %}
    {% do write(sql) %}
    {% set row = scd.scd_fetch(sql)[0] %}
    {% if row['former'] is none %}
      {% set summary = {} %}
      {% for name, value in row.items() %}
        {% do summary.update({name: value if value is string else value | int}) %}
      {% endfor %}
      {% do scd.scd_judge(plan, summary) %}
      {% do scd.scd_warn_about_rows(plan, summary) %}
      {{ return(summary) }}
    {% endif %}
    {% do plan.site.formers.append(scd.scd_judge_former_sentinel(plan, row)) %}
  {% endfor %}
  {% do scd.scd_refuse(
    'The last versions in ' ~ plan.label ~ ' end at many different times in the far future, so it is unclear which are open. '
    ~ 'Set the end of the open ones to NULL, then run with `--vars "{scd_former_sentinel: none}"`.'
  ) %}
{% endmacro %}


{# As in dbt, a first load does not go through a project's own staging. #}
{% macro scd_chosen_changes_sql(plan) %}
  {% set scd = context.get('fabricscd', dbt) %}
  {% set source_sql = 'select * from ' ~ plan.stage ~ '_rows' if plan.replays else plan.sql %}
  {% set override = plan.site.exists and scd.scd_override('snapshot_staging_table') %}
  {% if not override %}
    {{ return(scd.scd_changes_sql(plan, source_sql)) }}
  {% endif %}
  {% set strategy = {
    'plan': plan, 'unique_key': plan.unique_key if plan.unique_key | length > 1 else plan.unique_key[0],
    'updated_at': plan.updated_at or plan.clock, 'row_changed': plan.row_changed,
    'hard_deletes': plan.hard_deletes, 'invalidate_hard_deletes': plan.hard_deletes == 'invalidate',
  } %}
  {% set sql = override(strategy, source_sql, this.incorporate(type='table')) %}
  {% if 'scd__event' not in sql %}
    {% do scd.scd_refuse(
      'The project\'s `fabricscd__snapshot_staging_table` selects no `scd__event`, which carries the checks for duplicates and deletes. '
      ~ 'Build it on the original macro.'
    ) %}
  {% endif %}
  {{ return(scd.scd_query_as_cte(sql, 'scd__changes')) }}
{% endmacro %}


{% macro scd_drop_stage(plan) %}
  {% do adapter.execute('drop table if exists ' ~ plan.stage ~ ';', auto_begin=false) %}
{% endmacro %}
