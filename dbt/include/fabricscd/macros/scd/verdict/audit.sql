{# The verdicts, and then each finding with examples and its remedy. With `source`, the sources are read too. #}
{% macro scd_audit(snapshot=none, source=true, limit=5, strict=false) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% do scd.scd_history_check_flag('source', source) %}
  {% do scd.scd_history_check_flag('strict', strict) %}
  {% do scd.scd_history_check_limit(limit) %}
  {% set verdicts = scd.scd_verdicts(scd.scd_history_specs(snapshot), source, limit) %}
  {% set lines, unsound = scd.scd_status_lines(verdicts), verdicts | selectattr('findings') | list %}
  {% for judged in unsound %}
    {% do lines.extend([''] + scd.scd_finding_lines(judged)) %}
  {% endfor %}
  {% do scd.scd_report_lines(lines) %}
  {% do scd.scd_refuse('Not sound: ' ~ unsound | join(', ', 'history.name') ~ '.') if strict and unsound %}
{% endmacro %}


{% macro scd_finding_lines(judged) %}
  {% set lines = [judged.history.label ~ ': ' ~ judged.verdict] %}
  {% for finding in judged.findings %}
    {% do lines.append('  ' ~ finding.text) %}
    {% for line in finding.examples + ['Remedy: ' ~ finding.remedy] %}
      {% do lines.append('    ' ~ line) %}
    {% endfor %}
  {% endfor %}
  {{ return(lines) }}
{% endmacro %}
