{# The findings on where a history and its source disagree. A custom strategy is known only to a run. #}
{% macro scd_source_findings(history, limit) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% if history.strategy not in ('timestamp', 'check') %}
    {{ return([]) }}
  {% endif %}
  {% set sql = scd.scd_node_query(history.node) %}
  {% set problem = scd.scd_try_query(history, sql).problem %}
  {% if problem %}
    {{ return([scd.scd_finding(
      'query_fails', 'The snapshot\'s query fails, so its source was not compared',
      'mend the query, or build what it reads.', examples=[problem]
    )]) }}
  {% endif %}
  {% set plan = scd.scd_plan(history, sql, ['thorough']) %}
  {{ return(scd.scd_closed_findings(plan, limit) + (
    scd.scd_missed_findings(plan, limit) + scd.scd_lookback_findings(plan, limit) if history.strategy == 'timestamp'
    else scd.scd_unchecked_findings(plan, limit)
  )) }}
{% endmacro %}


{#
  A list of the `finding` with a count and examples of `rows`, or an empty one. `rows` reads `scd__source`, which
  holds the query's rows that meet `filter`.
#}
{% macro scd_findings_in_source(plan, rows, limit, finding, columns=[], filter=none) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set flags = [] %}
  {% for column in columns %}
    {% do flags.append('scd__differs' ~ loop.index) %}
  {% endfor %}
  {% set ctes = scd.scd_source_sql(plan, plan.query, filter) %}
  {% set sample = scd.scd_fetch(
    plan.history.header ~ 'with ' ~ ctes ~ '\n' ~ scd.scd_report_sample_sql(rows, plan.key, limit, flags)
  ) %}
  {% set found = scd.scd_sample_of_kind(sample, plan.key, 'found', columns | map(attribute='name') | list) %}
  {{ return([
    dict(finding, text=finding.text ~ ': ' ~ found.counts, count=found.total, examples=found.examples)
  ] if found else []) }}
{% endmacro %}


{% macro scd_closed_findings(plan, limit) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {{ return(scd.scd_findings_in_source(plan, scd.scd_audit_closed_sql(plan), limit, scd.scd_finding(
    'closed_but_present', 'Keys that are closed but present in the source',
    '`dbt snapshot` opens them again. They returned since the last run, or were closed by mistake.'
  ))) }}
{% endmacro %}


{# The columns in which the open version is meant to hold what the source does. #}
{% macro scd_mirrored_columns(plan) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set ignored = (plan.overwritten + scd.scd_partial_columns(plan)
    + [plan.extract, plan.extract_version, plan.time and plan.time.column])
    | select | map(attribute='name') | list %}
  {{ return(plan.columns | rejectattr('name', 'in', ignored) | list) }}
{% endmacro %}


{% macro scd_missed_findings(plan, limit) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set columns = scd.scd_mirrored_columns(plan) %}
  {{ return(scd.scd_findings_in_source(plan, scd.scd_audit_missed_sql(plan, columns), limit, scd.scd_finding(
    'missed_changes', 'Rows whose values changed while updated_at did not',
    'use the check strategy, since the timestamp strategy will not record these.'
  ), columns)) }}
{% endmacro %}


{# A column that `check_except` or another setting names was left out on purpose. #}
{% macro scd_unchecked_findings(plan, limit) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set settings, columns = plan.settings, [] %}
  {% set named = plan.history.unique_key + settings.order_by + settings.sequence_by
    + [plan.history.updated_at, settings.deleted_when, settings.truncated_when] | select | list %}
  {% for column in scd.scd_mirrored_columns(plan) if plan.history.check_cols != 'all' and column not in plan.checked
      and not scd.scd_names_column(named, column) %}
    {% do columns.append(column) %}
  {% endfor %}
  {{ return(scd.scd_findings_in_source(plan, scd.scd_audit_unchecked_sql(plan, columns), limit, scd.scd_finding(
    'unchecked_changes', 'Rows that changed only in columns that `check_cols` leaves out',
    'add those to `check_cols` or to `overwrite`. If they do not matter, say so with `check_cols: all` and '
    ~ '`check_except`.'
  ), columns) if columns else []) }}
{% endmacro %}


{% macro scd_lookback_findings(plan, limit) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set newest = plan.settings.lookback and not plan.time.is_new
    and scd.scd_fetch(scd.scd_newest_time_sql(plan))[0]['newest'] %}
  {% if not newest %}
    {{ return([]) }}
  {% endif %}
  {% set since = scd.scd_lookback_bound(plan, scd.scd_time_text(newest)) %}
  {{ return(scd.scd_findings_in_source(plan, scd.scd_audit_lookback_sql(plan), limit, scd.scd_finding(
    'beyond_lookback', 'Changes too old for the lookback to read',
    "`dbt snapshot --vars '{scd_full_scan: true}'` records them. If they recur, lengthen `lookback`."
  ), filter=scd.scd_lookback_filters(plan, since)[1])) }}
{% endmacro %}
