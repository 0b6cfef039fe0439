{#
  Shows how a damaged history would be mended. With `apply`, backs it up and mends it, all or nothing.
  Neighbours that differ only in the columns `ignore` are merged too.
#}
{% macro scd_repair(snapshot=none, apply=false, limit=5, ignore=[]) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set apply = scd.scd_applies(apply) %}
  {% do scd.scd_history_check_limit(limit) %}
  {% set history = scd.scd_history_at(scd.scd_history_spec(snapshot)) %}
  {% set key = scd.scd_history_parts(history, history.unique_key, true) %}
  {% set ignored = scd.scd_repair_ignored(history, ignore) %}
  {% set problem = scd.scd_inclusive_history_problem(history, key) %}
  {% do scd.scd_refuse(problem) if problem %}
  {% set checked = scd.scd_damage_rules(history, key, ignored) %}
  {% set damage = scd.scd_report_faults(history, key, checked.rules, checked.columns, limit, ignored) %}
  {% if not damage %}
    {% set hint = ' `ignore` must list every column that differs, times and unchecked ones too.' if ignored else '' %}
    {{ return(scd.scd_report_lines([history.label ~ ': nothing to repair.' ~ hint])) }}
  {% endif %}
  {% do scd.scd_history_check_copyable(history) %}
  {% set plan = scd.scd_repair_plan(history, key, ignored, limit) + scd.scd_repair_noise_advice(history, ignored) %}
  {% do scd.scd_report_lines([scd.scd_report_size(history)] + damage + plan) %}
  {% if not apply %}
    {{ return(scd.scd_report_unapplied('repair')) }}
  {% endif %}

  {# The backup stands still while the repair is worked out from it, outside the transaction. #}
  {% set backup, ids = scd.scd_history_back_up(history), scd.scd_companion_names(history, '__replaced_ids') %}
  {% set journal, table = scd.scd_operation_journal(history),
    scd.scd_table_to_rewrite(dict(history, key=key), history.columns) %}
  {% set stage = [
    scd.scd_repair_stage_sql(dict(history, rows=backup.table), key, ignored), scd.scd_repair_replaced_sql(history, key),
    scd.scd_stage_difference_sql(table, 'select * from #scd__damaged', 'select * from #scd__mended'),
  ] %}
  {% do scd.scd_journalled_write(history, journal, scd.scd_apply_difference_sql(table, journal, 'repair') + [
    scd.scd_require_sound_sql(history, key, 'The history would still be damaged, so nothing was written. '
      ~ 'Run dbt snapshot to widen its time columns, then repair again.'),
    scd.scd_record_replaced_ids_sql(history, ids),
  ], scd.scd_backed_up_checks(history, backup), [history], stage | join('\n')) %}
  {% do scd.scd_hide_exposed(history) %}
  {% do scd.scd_report_lines([
    'Repaired ' ~ scd.scd_report_size(history),
    ids.label ~ ' gives each removed id the one that replaces it.',
    "To undo: dbt run-operation scd_restore --args '{snapshot: " ~ snapshot ~ ', backup: ' ~ backup.identifier
      ~ ", apply: true}'",
  ]) %}
{% endmacro %}


{% macro scd_repair_ignored(history, names) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set ignored = [] %}
  {% for name in scd.scd_names_argument('ignore', names) %}
    {% set column = scd.scd_find_alias(history, name, history.data) %}
    {% if not column or scd.scd_is_in_key(history, column) %}
      {% do scd.scd_refuse(
        '`ignore` names `' ~ name ~ '`, which is ' ~ ('in the key.' if column else 'no column of `' ~ history.name
        ~ '`. It has ' ~ history.data | map(attribute='name') | join(', ') ~ '.')
      ) %}
    {% endif %}
    {% do ignored.append(column) if column not in ignored %}
  {% endfor %}
  {{ return(ignored) }}
{% endmacro %}


{% macro scd_repair_noise_advice(history, ignored) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set settings, noisy = history.settings, [] %}
  {% set is_all = history.check_cols == 'all' %}
  {% set listed = settings.check_except + settings.overwrite if is_all else scd.scd_as_list(history.check_cols) %}
  {% for column in ignored if history.strategy == 'check' %}
    {% set is_listed = scd.scd_uses_column(listed | join(', '), column) %}
    {% do noisy.append(column.name) if is_listed != is_all %}
  {% endfor %}
  {{ return([
    '`check_cols` still covers ' ~ noisy | join(', ') ~ ', which can make such versions again. See `check_except`.'
  ] if noisy else []) }}
{% endmacro %}


{% macro scd_repair_plan(history, key, ignored, limit) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set stage, lines = scd.scd_repair_stage_sql(history, key, ignored), [] %}
  {% for row in scd.scd_fetch(stage ~ '\n' ~ scd.scd_repair_plan_sql(history, key, limit)) %}
    {% set removed, added, copies = row['removed'] | int, row['added'] | int, row['scd__change'] | int %}
    {% do lines.append(
      'Plan: remove ' ~ scd.scd_count(removed, 'row') ~ ' and add ' ~ scd.scd_number(added) ~ '. The first keys:'
    ) if loop.first %}
    {% do lines.append(
      ('  + ' if copies > 0 else '  - ') ~ scd.scd_report_version(key, row) ~ ', id ' ~ (row['id'] or 'NULL')
      ~ (' (' ~ copies | abs ~ ' times)' if copies | abs > 1 else '')
    ) %}
  {% endfor %}
  {{ return(lines) }}
{% endmacro %}


{# The versions that differ before and after, at most 20 for each of the first `limit` keys. #}
{% macro scd_repair_plan_sql(history, key, limit) -%}
  {%- set scd = dbt if dbt.scd_quote else fabricscd -%}
select removed, added, scd__change, {{ scd.scd_as_text_sql('scd__id', history.meta.scd_id.type) }} as id,
    {{ scd.scd_report_version_sql(key) }}
from (
    select *,
        sum(case when scd__change < 0 then -scd__change else 0 end) over () as removed,
        sum(case when scd__change > 0 then scd__change else 0 end) over () as added,
        dense_rank() over (order by {{ key | map(attribute='alias') | join(', ') }}) as scd__key_place,
        row_number() {{ scd.scd_history_over_sql(key, 'scd__from, sign(scd__change), scd__to, scd__id') }} as scd__place
    from #scd__changes
) as placed
where scd__key_place <= {{ limit }} and scd__place <= 20
order by scd__key_place, scd__place;
{%- endmacro %}
