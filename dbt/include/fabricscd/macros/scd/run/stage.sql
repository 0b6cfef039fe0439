{# Fills the staging table and returns its summary, unless that calls for a refusal. #}
{% macro scd_stage(plan) %}
  {% set scd = fabricscd | default(dbt) %}
  {% set may_have_former = plan.site.exists and plan.former != 'none' %}
  {% for _ in range(5) %}
    {# A replay cannot wait for its summary, since it would count ticks on from the last time of all. #}
    {% set former = may_have_former and plan.replays and scd.scd_find_former_sentinel(plan, true) %}
    {% if not former %}
      {% set sql = scd.scd_stage_sql(plan, scd.scd_chosen_changes_sql(plan)) %}
      {% do write(sql) %}
      {% set summary = scd.scd_read_summary(scd.scd_fetch(sql)) %}
      {% set former = may_have_former and summary.last_end > plan.site.soon and scd.scd_find_former_sentinel(plan, summary.open > 0) %}
      {% if not former %}
        {% do scd.scd_judge(plan, summary) %}
        {% do scd.scd_warn_about_rows(plan, summary) if summary.undated or summary.older %}
        {{ return(summary) }}
      {% endif %}
    {% endif %}
    {# Versions that were taken for closed are open, so the comparison starts again. #}
    {% do plan.site.formers.append(former) %}
  {% endfor %}
  {% do scd.scd_refuse_staged(plan,
    'The last versions in ' ~ plan.label ~ ' end at many different times in the far future, so it is unclear which are open. '
    ~ 'Set the end of the open ones to NULL, then run with `--vars "{scd_former_sentinel: none}"`.'
  ) %}
{% endmacro %}


{# The history's facts, and the number of staged rows by event. `latest` is the last start, stored or staged. #}
{% macro scd_read_summary(rows) %}
  {% set scd = fabricscd | default(dbt) %}
  {% set facts = rows[0] %}
  {% set summary = {
    'state': facts['state'], 'open': facts['open_rows'] | int, 'moved': facts['open_rows'] | int - facts['settled'] | int,
    'last_end': scd.scd_time_text(facts['last_end']) or '', 'writes': 0,
    'latest': scd.scd_time_text((rows | map(attribute='latest') | select | list + [facts['last_start'] or '']) | max) or '',
  } %}
  {% for row in rows if row['scd__event'] %}
    {% set event, total = row['scd__event'], row['total'] | int %}
    {% do summary.update({event: summary.get(event, 0) + total, 'writes': summary.writes + (0 if row['dbt_change_type'] == 'none' else total)}) %}
  {% endfor %}
  {{ return(summary) }}
{% endmacro %}


{# As in dbt, a first load does not go through a project's own staging. #}
{% macro scd_chosen_changes_sql(plan) %}
  {% set scd = fabricscd | default(dbt) %}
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
