{# A project's own staging and merge. dbt's signatures for them leave no room for the plan. #}

{# A CTE list that ends in `scd__changes`, from the macro named `builder`. As in dbt, a first load has no override. #}
{% macro scd_staging_ctes(plan, builder, since=none) %}
  {% set scd, spec = dbt if dbt.scd_quote else fabricscd, plan.history %}
  {% if not (plan.own_staging and plan.probe.exists) %}
    {{ return(scd[builder](plan, plan.query, since)) }}
  {% endif %}
  {% set strategy = {
    'plan': plan, 'builder': builder, 'since': since,
    'unique_key': spec.unique_key if spec.unique_key | length > 1 else spec.unique_key[0],
    'updated_at': spec.updated_at or plan.clock, 'row_changed': spec.row_changed,
    'hard_deletes': plan.hard_deletes, 'invalidate_hard_deletes': plan.hard_deletes == 'invalidate',
  } %}
  {% set sql = plan.own_staging(strategy, plan.sql, this.incorporate(type='table')) %}
  {% if 'scd__event' not in sql %}
    {% do scd.scd_refuse(
      'The project\'s `fabricscd__snapshot_staging_table` selects no `scd__event`, which carries the checks for '
      ~ 'duplicates and deletes. Build it on the original macro.'
    ) %}
  {% endif %}
  {{ return(scd.scd_query_as_cte(sql, 'scd__changes')) }}
{% endmacro %}


{# The original merge reaches an override as a stored result, with a blank where the staged rows go. #}
{% macro scd_chosen_merge_sql(plan) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% if not plan.own_merge %}
    {{ return(scd.scd_apply_sql(plan, scd.scd_staged_sql(plan))) }}
  {% endif %}
  {% do store_raw_result('scd__merge', scd.scd_apply_sql(plan, 'scd__staged_rows')) %}
  {% set columns = plan.all_columns | map(attribute='target') | list %}
  {% set sql = plan.own_merge(this.incorporate(type='table'), scd.scd_staged_sql(plan), columns) | trim %}
  {{ return(sql if sql.endswith(';') else sql ~ '\n;') }}
{% endmacro %}
