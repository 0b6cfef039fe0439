{# Takes back the extract of one date, whatever came since. It goes the way of a late one, with nothing delivered. #}
{% macro scd_undo_extract(history, journal, extract, scope, apply) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% if not history.settings.extract_time %}
    {% do scd.scd_refuse(
      '`extract` needs a snapshot with `extract_time`. To change a period of one key, use `scd_correct`.'
    ) %}
  {% endif %}
  {% set date, sql = scd.scd_read_date('extract', extract), scd.scd_node_query(history.node) %}
  {% set in_scope = scd.scd_is_in_given_scope_sql(history, scope) %}
  {% set selected = scd.scd_try_query(history, sql).columns %}
  {% do scd.scd_check_source_lacks(history, sql, selected, date, in_scope) if selected %}
  {% if apply and journal.statements %}
    {% do scd.scd_journalled_write(history, journal) %}
    {% set history = scd.scd_history_at(history) %}
    {% set journal = scd.scd_operation_journal(history) %}
  {% endif %}
  {% set withdrawn = scd.scd_is_any_date_sql([date]) ~ in_scope %}
  {% set plan = scd.scd_plan_without_rows(history, selected) %}
  {% set backfill = scd.scd_backfill(plan, dict(journal, rows=journal.stand_in), withdrawn) %}
  {% set stage = scd.scd_backfill_stage_sql(
    backfill, plan.query, scd.scd_backfill_changes_sql(backfill, plan.query, [])
  ) %}
  {% set counts = scd.scd_stage_and_count(history, stage, backfill.stage) %}
  {% set found = scd.scd_fetch(
    'select (select count_big(*) from ' ~ backfill.tables.extracts ~ ' where scd__applied = 1) as extracts, '
    ~ '(select count_big(scd__fault) from ' ~ backfill.tables.timeline ~ ') as faults;'
  )[0] %}
  {% if not found['extracts'] %}
    {% do scd.scd_refuse(
      'The journal of ' ~ history.label ~ ' has no extract of ' ~ date.text ~ (' in that scope.' if in_scope else '.')
    ) %}
  {% elif found['faults'] %}
    {% do scd.scd_refuse('Versions next to that extract overlap or lie in the future. Mend those with `scd_repair`.') %}
  {% endif %}
  {% do scd.scd_report_lines([
    history.label ~ ': take back ' ~ scd.scd_count(found['extracts'] | int, 'extract') ~ ' of ' ~ date.text,
    'That removes ' ~ scd.scd_count(counts['delete'], 'version') ~ ', restates '
    ~ scd.scd_number(counts['update']) ~ ' and adds '
    ~ scd.scd_number(counts['insert']) ~ '.',
  ]) %}
  {% if not apply %}
    {{ return(scd.scd_report_unapplied('undo')) }}
  {% endif %}
  {% set writing = scd.scd_rewrite_sql(scd.scd_rewritten_table(backfill), history, backfill.stage) %}
  {% set recording = scd.scd_record_operation_sql(
    history, journal, 'undo extract', scd.scd_rewritten_ids_sql(history, backfill.stage),
    scd.scd_delivery_entries_sql(backfill, journal)
  ) %}
  {% do scd.scd_journalled_write(history, journal, [writing] + recording, [], [history]) %}
  {% do scd.scd_report_lines(['Undone.']) %}
{% endmacro %}


{# More of a condition: that a row is in the `scope` that the user gives, if any. #}
{% macro scd_is_in_given_scope_sql(history, scope) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set names = history.settings.delete_scope %}
  {% if scope is none %}
    {{ return('') }}
  {% elif not names %}
    {% do scd.scd_refuse('`scope` needs a snapshot with `delete_scope`.') %}
  {% endif %}
  {% set parts = scd.scd_history_parts(history, names) %}
  {{ return(
    ' and ' ~ scd.scd_is_key_sql(parts,
      scd.scd_literals(scd.scd_key_argument(dict(history, key=parts, unique_key=names), scope, 'scope')))
  ) }}
{% endmacro %}


{# The next run would load the extract again. #}
{% macro scd_check_source_lacks(history, sql, selected, date, in_scope) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set column = scd.scd_listed_columns('extract_time', [history.settings.extract_time], selected)[0] %}
  {% set is_dated = date.test | replace('{}', scd.scd_instant_sql(column.quoted, column.type)) %}
  {% set rows = scd.scd_fetch(
    scd.scd_use_sql(history.database) ~ '\n' ~ history.header ~ 'with '
    ~ scd.scd_parts_as_cte(scd.scd_read_query(sql), 'scd__query')
    ~ '\nselect count_big(*) as found from scd__query where ' ~ is_dated ~ in_scope ~ ';'
  )[0]['found'] | int %}
  {% if rows %}
    {% do scd.scd_refuse(
      'The source still has ' ~ scd.scd_count(rows, 'row') ~ ' of ' ~ date.text
      ~ ', which the next run would load again. '
      ~ 'Remove that extract from the source first.'
    ) %}
  {% endif %}
{% endmacro %}


{#
  A plan for a query that gives no rows, and those of the history's columns that the snapshot's own has, if that can
  run.
#}
{% macro scd_plan_without_rows(history, selected) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set names = scd.scd_pair_columns(selected, history.data).values() | list or history.data %}
  {% set sql = 'select ' ~ names | join(', ', 'quoted') ~ ' from ' ~ history.table ~ ' where 1 = 0' %}
  {% set plan = scd.scd_plan(dict(history, ignores_overrides=true, header='', contract=none), sql, ['thorough']) %}
  {% if scd.scd_plan_alterations(plan) %}
    {% do scd.scd_refuse('The columns of ' ~ history.label ~ ' are about to change. Run `dbt snapshot` first.') %}
  {% endif %}
  {{ return(plan) }}
{% endmacro %}
