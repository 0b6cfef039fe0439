{# Gives dbt the result line. `prefix` says why nothing was written, if so. #}
{% macro scd_report(outcome, prefix='') %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set summary, counts, pieces = outcome.summary, {}, [] %}
  {% for name in ('new', 'changed', 'deleted', 'returned', 'overwritten', 'stale')
      if summary and (summary[name] or name not in ('overwritten', 'stale')) %}
    {% do counts.update({name: summary[name]}) %}
    {% do pieces.append(scd.scd_number(summary[name]) ~ ' ' ~ name) %}
  {% endfor %}
  {% do counts.update(outcome.get('counts', {})) %}
  {% set notes = [prefix ~ pieces | join(', ')] + outcome.get('notes', [])
    + outcome.alterations | map(attribute='note') | list %}
  {% do notes.append('move the open versions to the new dbt_valid_to_current') if summary and summary.moved %}

  {% set message, rows = notes | join('; '), 0 if prefix else summary.writes %}
  {% if adapter.type() == 'fabricscd' %}
    {% do store_result('main', adapter.node_response(message, 'SNAPSHOT', rows, counts=counts)) %}
  {% else %}
    {% do store_raw_result('main', message, 'SNAPSHOT', rows) %}
  {% endif %}
{% endmacro %}


{# The outcome of a backfill, with what became of the delivery. #}
{% macro scd_backfill_outcome(run, plan, summary) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set outcome, counts, more = scd.scd_outcome(run, plan, summary), {}, [] %}
  {% for name in ('applied', 'known', 'late', 'corrected', 'restated') %}
    {% do counts.update({name: summary[name]}) %}
  {% endfor %}
  {% for name, words in {
    'partial': '{} incomplete and ignored', 'pruned': '{} from the pruned past ignored',
    'superseded': '{rows} of earlier loads ignored', 'outranked': '{} outranked',
    'deferred': '{} deferred to the clock',
    'retimed': '{} moved to a later time', 'completed': '{} completed from earlier rows', 'truncates': '{} truncating',
    'filled': '{rows} filled in',
  }.items() if summary[name] %}
    {% do counts.update({name: summary[name]}) %}
    {% do more.append(words.format(scd.scd_number(summary[name]), rows=scd.scd_count(summary[name], 'row'))) %}
  {% endfor %}
  {% set verdicts = [
    scd.scd_number(summary.applied) ~ ' applied (' ~ scd.scd_number(summary.late) ~ ' late, '
      ~ scd.scd_number(summary.corrected) ~ ' corrected)',
    scd.scd_number(summary.known) ~ ' already known',
  ] %}
  {{ return(dict(outcome, counts=counts, notes=[
    ('extracts: ' if plan.extract else 'rows: ') ~ (verdicts + more) | join(', '),
    scd.scd_count(summary.restated, 'version') ~ ' restated',
  ] + outcome.notes)) }}
{% endmacro %}
