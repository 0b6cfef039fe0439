{# The damage in a history, for a person to read. #}

{# What the versions that break each rule are called. #}
{% macro scd_damage_titles(ignored=[]) %}
  {% set but_for = ' but for ' ~ ignored | map(attribute='name') | join(', ') if ignored else '' %}
  {{ return({
    'several_open_versions': 'Open versions of a key that has several',
    'overlap': 'Versions that overlap an earlier one',
    'empty_interval': 'Versions that end as they start',
    'reversed_interval': 'Versions that end before they start',
    'future_start': 'Versions that start in the future',
    'future_end': 'Versions that end in the future',
    'duplicate_id': 'Versions that share an id',
    'missing_id': 'Versions without an id',
    'conflict': 'Versions that differ but share an interval (a repair keeps any one of them)',
    'phantom': 'Phantom versions, which repeat the one before' ~ but_for,
  }) }}
{% endmacro %}


{# The first `limit` versions that break each of `rules`. #}
{% macro scd_fault_sample(history, key, rules, columns, limit) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set rows = '(select broken_rule as scd__kind, ' ~ key | map(attribute='alias') | join(', ')
    ~ ', scd__from, scd__to\nfrom ' ~ scd.scd_history_faults_sql(history, key, rules, columns) ~ ')' %}
  {{ return(scd.scd_fetch(scd.scd_report_sample_sql(rows, key, limit))) }}
{% endmacro %}


{# A heading and examples for each of `rules` that is broken. #}
{% macro scd_report_faults(history, key, rules, columns, limit, ignored=[]) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set sample = scd.scd_fault_sample(history, key, rules, columns, limit) %}
  {{ return(scd.scd_report_findings(sample, key, scd.scd_damage_titles(ignored))) }}
{% endmacro %}
