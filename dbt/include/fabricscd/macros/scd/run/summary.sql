{# What the checks found, from the `row` that they returned. Its fields are listed here alone. #}
{% macro scd_summary(row) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set summary = {} %}
  {% for name in [
    'new', 'changed', 'deleted', 'returned', 'overwritten', 'stale', 'faults', 'undated', 'unbelieved',
    'writes', 'inserts', 'ends', 'ending', 'versions', 'open_versions', 'live', 'unsettled', 'moved', 'named',
    'applied', 'known', 'late', 'corrected', 'restated', 'partial', 'pruned', 'unknown',
    'superseded', 'outranked', 'deferred', 'hiding', 'retimed', 'completed', 'truncates', 'filled',
  ] %}
    {% do summary.update({name: (row.get(name) or 0) | int}) %}
  {% endfor %}
  {% for name in ['latest', 'last_start', 'first_partial'] %}
    {% do summary.update({name: scd.scd_time_text(row.get(name)) or ''}) %}
  {% endfor %}
  {{ return(summary) }}
{% endmacro %}
