{# What a run writes to a history that exists. #}

{#
  The parts of `scd_send_write` that alter the columns and apply the staged rows, in the `journal` too.
  A backfill gives its `summary`, and `more` statements to follow the merge.
#}
{% macro scd_changes_to_write(run, plan, journal, summary=none, more=[]) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% if run.is_dry %}
    {{ return({}) }}
  {% endif %}
  {% set alterations = scd.scd_plan_alterations(plan) %}
  {% set changes = [
    scd.scd_move_sentinel_sql(plan) if plan.is_thorough,
    '-- End the open versions of the keys that change, and insert the new ones.\n' ~ scd.scd_chosen_merge_sql(plan),
  ] + more %}
  {% if plan.probe.has_policy %}
    {% set added = summary.inserts - summary.removed if summary else '@scd__inserts' %}
    {% do changes.append(scd.scd_require_visible_sql(plan.history, '@scd__versions + ' ~ added)) %}
  {% endif %}
  {% set is_certain = alterations or more or journal and not journal.is_current %}
  {% set has_rows = (summary.writes if summary else '@scd__writes') ~ ' > 0' %}
  {{ return({
    'preparations': scd.scd_alter_history(run, plan, alterations)
      + (scd.scd_prepare_journal(plan, journal, alterations) if journal else []),
    'changes': scd.scd_journalled(plan, summary, journal, changes, alterations) if journal else changes,
    'when': none if is_certain else has_rows ~ (' or @scd__moved > 0' if plan.is_thorough else ''),
    'widens': 'widen' in alterations | map(attribute='action'),
  }) }}
{% endmacro %}


{# The statements that carry out `alterations`, once the catalog has said which statistics would block them. #}
{% macro scd_alter_history(run, plan, alterations) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set retyped = alterations | selectattr('action', 'in', ('widen', 'rebuild'))
    | map(attribute='column.stored.name') | list %}
  {% set found = scd.scd_send(run.log, 'statistics', scd.scd_blocking_statistics_sql(plan, retyped))
    if retyped and scd.scd_has_statistics(plan.probe) else [] %}
  {% set statistics = found | map(attribute='name') | list %}
  {{ return(alterations and [scd.scd_protection_guard_sql(plan, alterations)]
    + scd.scd_alter_sql(plan, plan.history.local, alterations, statistics)) }}
{% endmacro %}


{# What a try returns once it has written, or has found nothing to write. #}
{% macro scd_outcome(plan, summary, journal) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% do scd.scd_warn_about_rows(plan, summary) %}
  {{ return({
    'summary': summary, 'alterations': scd.scd_plan_alterations(plan), 'notes': scd.scd_journal_notes(plan, journal),
  }) }}
{% endmacro %}
