{# One line for each snapshot, or for those named, the worst first. #}
{% macro scd_status(snapshot=none) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% do scd.scd_report_lines(scd.scd_status_lines(scd.scd_verdicts(scd.scd_history_specs(snapshot)))) %}
{% endmacro %}


{% macro scd_status_lines(verdicts) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set lines = [] %}
  {% for judged in verdicts %}
    {% set row, rules = judged.row, judged.findings | join(', ', 'rule') | replace('_', ' ') %}
    {% set parts = [judged.verdict ~ (' (' ~ rules ~ ')' if rules else '')] %}
    {% if row %}
      {% do parts.append(
        scd.scd_count(row['live'] | int, 'live key') ~ ', ' ~ scd.scd_count(row['total'] | int, 'version')
        ~ (', last change ' ~ scd.scd_short_time(row['last_change']) if row['last_change'] else '')
      ) %}
      {% do parts.append(scd.scd_report_run(row) if row.get('run') else 'no journal') %}
    {% endif %}
    {% do lines.append(judged.history.label ~ ': ' ~ parts | join('; ')) %}
  {% endfor %}
  {{ return(lines) }}
{% endmacro %}
