{# Refuses the staged changes if they would damage the history. Nothing has been written yet. #}
{% macro scd_judge(plan, summary) %}
  {% set scd = context.get('fabricscd', dbt) %}
  {% set sentinel = plan.site.sentinel %}
  {% set is_suspect = summary.duplicate or summary.unreadable or summary.late or summary.undatable or summary.doomed
    or sentinel and [summary.last_start or '', summary.latest or ''] | max >= sentinel[:10] %}
  {% set message = is_suspect and (scd.scd_row_refusal(plan, summary) or scd.scd_history_refusal(plan, summary)) %}
  {% if message %}
    {% do scd.scd_drop_stage(plan) %}
    {% do scd.scd_refuse(message ~ ' Nothing was written.') %}
  {% endif %}
{% endmacro %}


{% macro scd_row_refusal(plan, summary) %}
  {% set scd = context.get('fabricscd', dbt) %}
  {% if summary.undatable %}
    {{ return(
      '`extract_time` is NULL, unreadable or in the future in ' ~ scd.scd_count(summary.undatable, 'row') ~ '. Correct them or leave them out.'
    ) }}
  {% endif %}
  {% for note, fault, remedy in [
    ('unreadable', 'an `updated_at` that is not an ISO date or time', 'Convert it in the query, or make it NULL.'),
    ('duplicate', 'duplicate rows' ~ (' in one extract' if plan.extract else ''),
      'Make `unique_key` unique, or set `on_duplicate_key` under `meta.scd`.' if plan.settings.on_duplicate_key == 'error'
      else 'They differ but share their `updated_at`, so they have no order. Keep one of them in the query.'),
    ('late', 'an `updated_at` at or after `dbt_valid_to_current` (' ~ plan.site.sentinel ~ ')', 'Correct it, or use a later `dbt_valid_to_current`.'),
  ] if summary[note] %}
    {% set examples = [] %}
    {% for row in scd.scd_fetch(scd.scd_examples_sql(plan, note)) %}
      {% set parts = [] %}
      {% for value in row %}
        {% do parts.append(plan.key[loop.index0].name ~ ' = ' ~ ('NULL' if value is none else value | trim)) %}
      {% endfor %}
      {% do examples.append('(' ~ parts | join(', ') ~ ')') %}
    {% endfor %}
    {{ return('The query gives ' ~ fault ~ ' for ' ~ scd.scd_count(summary[note], 'key') ~ ', such as ' ~ examples | join(', ') ~ '. ' ~ remedy) }}
  {% endfor %}
  {{ return(none) }}
{% endmacro %}


{% macro scd_history_refusal(plan, summary) %}
  {% set scd = context.get('fabricscd', dbt) %}
  {% set sentinel, ratio = plan.site.sentinel, plan.settings.max_delete_ratio %}
  {% set latest = scd.scd_time_text([summary.last_start or '', summary.latest or ''] | max) %}
  {% if sentinel and latest and latest >= sentinel %}
    {{ return('A version starts at ' ~ latest ~ ', which is not before `dbt_valid_to_current` (' ~ sentinel ~ '). Use a later `dbt_valid_to_current`.') }}
  {% elif summary.doomed and ratio is none and summary.doomed >= summary.live %}
    {{ return(
      'The query is empty: with no rows, the run would delete every live key (' ~ '{:,}'.format(summary.live) ~ '). '
      ~ 'If that is meant, set `max_delete_ratio: 1` under `meta.scd`.'
    ) }}
  {% elif summary.doomed and ratio is not none and summary.doomed / [summary.live, 1] | max > ratio %}
    {{ return(
      ('An extract' if plan.extract else 'The run') ~ ' would delete {:,} of '.format(summary.doomed) ~ scd.scd_count(summary.live, 'live key')
      ~ ', more than `max_delete_ratio` (' ~ ratio ~ ') allows. Check the source, or raise the setting.'
    ) }}
  {% endif %}
  {{ return(none) }}
{% endmacro %}


{# The former sentinel that staging found, if it cannot be a real end. #}
{% macro scd_judge_former_sentinel(plan, row) %}
  {% set scd = context.get('fabricscd', dbt) %}
  {% set former = scd.scd_time_text(row['former']) %}
  {% if former <= plan.site.horizon or row['lasts'] != row['sharing'] %}
    {% do scd.scd_refuse(
      scd.scd_count(row['sharing'] | int, 'version') ~ ' in ' ~ plan.label ~ ' end at ' ~ former ~ ', which may be a former `dbt_valid_to_current`. '
      ~ 'If they are all open, run once with `--vars "{scd_former_sentinel: \'' ~ former ~ '\'}"`. '
      ~ 'If they really ended, use `{scd_former_sentinel: none}`. Nothing was written.'
    ) %}
  {% endif %}
  {{ return(former) }}
{% endmacro %}
