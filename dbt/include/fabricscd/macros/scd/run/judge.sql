{#
  Conditions on the checks' variables, of which one holds whenever `scd_history_objection` may object, and seldom
  otherwise.
#}
{% macro scd_questions_sql(plan) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set sentinel = plan.probe.sentinel %}
  {% set last = scd.scd_time_sql(sentinel) if sentinel else scd.scd_history_forever_sql() %}
  {{ return([
    '@scd__faults > 0',
    'cast(@scd__latest as datetime2(6)) >= ' ~ last,
    sentinel and 'cast(@scd__last_start as datetime2(6)) >= ' ~ last,
    plan.history.former not in (none, 'none') and '@scd__named = 0',
    scd.scd_always_has_open(plan) and '@scd__open_versions = 0 and @scd__versions > 0',
    scd.scd_retyped_key_columns(plan) and '@scd__new > 0',
  ]) }}
{% endmacro %}


{#
  The same for `scd_deletion_objection`. Where some key has several open versions, more of them are ending than rows
  were staged to end them, and the live keys have yet to be counted.
#}
{% macro scd_deletion_question_sql(plan) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set share = scd.scd_most_deletions(plan) %}
  {{ return(
    share != 1 and '@scd__deleted > ' ~ share ~ ' * @scd__live or @scd__deleted > 0 and @scd__ending > @scd__ends'
  ) }}
{% endmacro %}


{# The share of the live keys that a run may surely delete. A source that has collapsed deletes over half. #}
{% macro scd_most_deletions(plan) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set ratio = plan.settings.max_delete_ratio %}
  {% if plan.hard_deletes == 'ignore' or scd.scd_flag_var('scd_allow_deletes') %}
    {{ return(1) }}
  {% endif %}
  {{ return(ratio if ratio is not none else 0.5 if plan.deletes_missing else 1) }}
{% endmacro %}


{# The share of the live keys that a run may give a new version. #}
{% macro scd_most_changes(plan) %}
  {% set scd, ratio = dbt if dbt.scd_quote else fabricscd, plan.settings.max_change_ratio %}
  {{ return(1 if ratio is none or scd.scd_flag_var('scd_allow_changes') else ratio) }}
{% endmacro %}


{% macro scd_change_objection(plan, changed, live) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set ratio = scd.scd_most_changes(plan) %}
  {{ return(ratio != 1 and live and changed / live > ratio and (
    'The run would give ' ~ scd.scd_number(changed) ~ ' of ' ~ scd.scd_count(live, 'live key')
    ~ ' a new version, more than `max_change_ratio` (' ~ ratio ~ ') allows. If that is meant, run once with '
    ~ '`--vars "{scd_allow_changes: true}"`, or raise the setting.'
  )) }}
{% endmacro %}


{# Refuses the staged changes of a plain run if they would damage the history. Nothing has been written yet. #}
{% macro scd_judge(run, plan, row) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set summary = scd.scd_summary(row) %}
  {% do scd.scd_refuse_faults(run, plan, scd.scd_staged_faults_sql(plan)) if summary.faults %}
  {% set objection = scd.scd_history_objection(run, plan, summary)
    or summary.deleted and scd.scd_deletion_objection(run, plan, summary)
    or scd.scd_change_objection(plan, summary.changed, summary.live) %}
  {% do scd.scd_refuse_staged(run, plan, objection) if objection %}
{% endmacro %}


{% macro scd_history_objection(run, plan, summary) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {{ return(
    scd.scd_sentinel_objection(run, plan, summary) or summary.new and scd.scd_key_type_objection(run, plan, summary)
  ) }}
{% endmacro %}


{% macro scd_refuse_staged(run, plan, message) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% do scd.scd_drop_stage(run, plan) %}
  {% do scd.scd_refuse(message ~ ' Nothing was written.') %}
{% endmacro %}


{% macro scd_sentinel_objection(run, plan, summary) %}
  {% set scd, history, sentinel = dbt if dbt.scd_quote else fabricscd, plan.history, plan.probe.sentinel %}
  {% set latest = [summary.latest, summary.last_start if sentinel else ''] | max %}
  {% if latest >= (sentinel or '9999-12-31 23:59:59.999999') %}
    {{ return(
      'A version of ' ~ history.label ~ ' starts at ' ~ latest ~ ', which leaves it no time before '
      ~ ('`dbt_valid_to_current`' if sentinel else 'the calendar ends') ~ '. Move it back with `scd_repair`.'
    ) }}
  {% elif history.former not in (none, 'none') and not summary.named %}
    {{ return(
      '`scd_former_sentinel` is ' ~ history.former ~ ', but no key\'s last version in ' ~ history.label ~ ' ends then. '
      ~ 'Correct the time, or select only the snapshots that need it.'
    ) }}
  {% elif scd.scd_always_has_open(plan) and summary.versions and not summary.open_versions
      and history.former != 'none' %}
    {% set ends = scd.scd_send(run.log, 'last ends', scd.scd_last_ends_sql(plan))[0] %}
    {% set end = scd.scd_time_text(ends['latest']) %}
    {{ return(ends['earliest'] == ends['latest'] and (
      'Every key in ' ~ history.label ~ ' ends at ' ~ end ~ ', which may be a former `dbt_valid_to_current`. '
      ~ scd.scd_expired_sentinel_advice(end) ~ ' If they really ended, use `{scd_former_sentinel: none}`.'
    )) }}
  {% endif %}
  {{ return(none) }}
{% endmacro %}


{# A key that its new type spells another way, as 7 and 007, would seem to have left and a stranger to have come. #}
{% macro scd_key_type_objection(run, plan, summary) %}
  {% set scd, loose, changes_now = dbt if dbt.scd_quote else fabricscd, {}, [] %}
  {% set retyped = scd.scd_retyped_key_columns(plan) %}
  {% for column in retyped %}
    {% do loose.update({column.alias: column.looser_type}) %}
    {% do changes_now.append(column) if column.stored.type.id != column.type.id %}
  {% endfor %}
  {% set sql = retyped and summary.versions and scd.scd_estranged_key_sql(plan, loose, changes_now != []) %}
  {% for row in (scd.scd_send(run.log, 'key types', sql) if sql else []) %}
    {{ return(
      'The key column `' ~ retyped[0].name ~ '` is ' ~ retyped[0].stored.type.sql ~ ' in the history and '
      ~ retyped[0].source_type.sql ~ ' in the query, and keys such as ' ~ scd.scd_key_example(plan, row)
      ~ ' no longer match their own history. Cast it back in the query, or rewrite the stored keys to match.'
    ) }}
  {% endfor %}
  {{ return(none) }}
{% endmacro %}


{# The key's columns that the query and the history may spell differently, each with the `looser_type` of the two. #}
{% macro scd_retyped_key_columns(plan) %}
  {% set scd, retyped = dbt if dbt.scd_quote else fabricscd, [] %}
  {% set expressions = plan.key | selectattr('expression') | map(attribute='name') | join('\n') %}
  {% for column in plan.columns if column.stored and column.stored.type.id != column.source_type.id
      and (column.alias in plan.key_aliases or expressions and scd.scd_uses_column(expressions, column)) %}
    {% set type = scd.scd_looser_type(column.stored.type, scd.scd_storable_type(plan.probe, column.source_type)) %}
    {% do retyped.append(dict(column, looser_type=type)) if type %}
  {% endfor %}
  {{ return(retyped) }}
{% endmacro %}


{# A source that is empty, or has collapsed, has more likely failed to load. `rows` is their number, if it is known. #}
{% macro scd_deletion_objection(run, plan, summary, rows=none) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set ratio, deleted = plan.settings.max_delete_ratio, summary.deleted %}
  {% if scd.scd_most_deletions(plan) == 1 %}
    {{ return(none) }}
  {% endif %}
  {% set live = scd.scd_send(run.log, 'live keys', scd.scd_live_keys_sql(plan))[0]['live'] | int
    if summary.ending > summary.ends else summary.live %}
  {% set share = scd.scd_number(deleted) ~ ' of ' ~ scd.scd_count(live, 'live key') %}
  {% set once = 'If that is meant, run once with `--vars "{scd_allow_deletes: true}"`' %}
  {% if ratio is not none %}
    {{ return(deleted / [live, 1] | max > ratio and (
      'The run would delete ' ~ share ~ ', more than `max_delete_ratio` (' ~ ratio ~ ') allows. '
      ~ once ~ ', or raise the setting.'
    )) }}
  {% endif %}
  {% if rows is none %}
    {% set rows = scd.scd_send(run.log, 'rows', scd.scd_source_rows_sql(plan))[0]['given'] | int if plan.scope
      else live - deleted + summary.new + summary.returned %}
  {% endif %}
  {{ return((rows == 0 or live >= 100 and rows * 2 < live < deleted * 2) and (
    ('The query is empty: with no rows' if rows == 0
      else 'The source has collapsed: with ' ~ scd.scd_count(rows, 'row'))
    ~ ', the run would delete ' ~ share ~ '. ' ~ once ~ ', or set `max_delete_ratio` under `meta.scd`.'
  )) }}
{% endmacro %}
