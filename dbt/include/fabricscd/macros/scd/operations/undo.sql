{# Shows what taking back a snapshot's last `runs` would do, or with `apply` does it. The undo is itself a run. #}
{% macro scd_undo(snapshot=none, runs=1, apply=false) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% do scd.scd_history_check_flag('apply', apply) %}
  {% if runs is not integer or runs < 1 %}
    {% do scd.scd_refuse('`runs` must be a whole number from 1 up, not `' ~ runs ~ '`.') %}
  {% endif %}
  {% set history = scd.scd_history_at(scd.scd_history_spec(snapshot)) %}
  {% set journal = scd.scd_current_journal(history, '`scd_undo`') %}
  {% do scd.scd_history_check_copyable(history) %}
  {% set undone, remaining = scd.scd_runs_to_undo(history, journal, runs) %}
  {% set first, rewind_ids = undone[-1], scd.scd_undo_replaced_ids_sql(history, undone) %}

  {% set effect = scd.scd_fetch(scd.scd_undo_effect_sql(history, journal, first))[0] %}
  {% set lines = [history.label ~ ': undo ' ~ scd.scd_count(runs, 'run')] %}
  {% for run in undone %}
    {% do lines.append('  ' ~ scd.scd_report_run(run)) %}
  {% endfor %}
  {% do scd.scd_report_lines(lines + [
    'That removes ' ~ scd.scd_count(effect['removes'] | int, 'version')
    ~ ', and puts ' ~ scd.scd_number(effect['restores'] | int) ~ ' back as they were.'
  ]) %}
  {% if not apply %}
    {{ return(scd.scd_report_unapplied('undo')) }}
  {% endif %}

  {% set journal = dict(journal, ordering=remaining[0]['ordering'] if remaining else none) %}
  {% do scd.scd_history_write(
    history, [scd.scd_undo_sql(history, journal, undone)] + rewind_ids, [scd.scd_journal_check(journal)], [history]
  ) %}
  {% do scd.scd_report_lines(['Undone. Correct the source before the next run, or it loads the same again.']) %}
{% endmacro %}


{# The last `count` runs that stand, and those before them, each newest first. An erasure is never taken back. #}
{% macro scd_runs_to_undo(history, journal, count) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set rows = scd.scd_fetch(
    'select top ' ~ ([count, 1000000] | min + 1) ~ ' ' ~ scd.scd_report_run_sql() ~ ', ordering,'
    ~ ' cast(started_at as varchar(40)) as started_at from ' ~ journal.runs
    ~ " where undone_by is null and action not in ('undo', 'erase') order by run desc;"
  ) | list %}
  {% set actions = rows | map(attribute='action') | list %}
  {% set possible = actions.index('prune') if 'prune' in actions else actions | length %}
  {% if count > possible %}
    {% do scd.scd_refuse(
      '`runs` is ' ~ count ~ ', but ' ~ history.label ~ ' has ' ~ scd.scd_count(possible, 'run') ~ ' to undo since '
      ~ ('it was pruned' if 'prune' in actions else 'its journal began') ~ '.'
    ) %}
  {% endif %}
  {{ return((rows[:count], rows[count:])) }}
{% endmacro %}


{# A query for the ids that were touched since the run `first`. Before a first load there was nothing. #}
{% macro scd_undone_ids_sql(history, journal, first) -%}
  {%- set id = (dbt if dbt.scd_quote else fabricscd).scd_history_id_sql(history) -%}
select {{ id }} as scd__id from {{ history.table if first['action'] == 'first load' else
  journal.entries ~ " where scd__kind in ('before', 'added') and scd__run >= " ~ first['run'] }}
{%- endmacro %}


{# The versions to put back, to go after FROM. #}
{% macro scd_undone_versions_sql(history, journal, first) -%}
{{ (dbt if dbt.scd_quote else fabricscd).scd_journal_since_sql(history, journal, first['run']) }} as saved
where {{ '1 = 0' if first['action'] == 'first load' else "scd__kind = 'before'" }}
{%- endmacro %}


{% macro scd_undo_effect_sql(history, journal, first) -%}
  {%- set scd = dbt if dbt.scd_quote else fabricscd -%}
  {%- set id = scd.scd_history_id_sql(history) -%}
select coalesce(sum(case when restores = 0 then present end), 0) as removes, coalesce(sum(restores), 0) as restores
from (
    select sum(present) as present, sum(1 - present) as restores
    from (
        select {{ id }} as scd__id, 1 as present from {{ history.table }}
        where {{ id }} in ({{ scd.scd_undone_ids_sql(history, journal, first) }})
        union all
        select {{ id }}, 0 from {{ scd.scd_undone_versions_sql(history, journal, first) }}
    ) as versions
    group by scd__id
) as ids;
{%- endmacro %}


{% macro scd_undo_sql(history, journal, undone) -%}
  {%- set scd = dbt if dbt.scd_quote else fabricscd -%}
  {%- set first = undone[-1] -%}
  {%- set ids = scd.scd_undone_ids_sql(history, journal, first) -%}
  {%- set names = history.probe.columns | map(attribute='quoted') | join(', ') -%}
{{ scd.scd_journal_before_sql(history, journal, ids) }}
delete from {{ history.table }}{{ '' if first['action'] == 'first load' else
  ' where ' ~ scd.scd_history_id_sql(history) ~ ' in (' ~ ids ~ ')' }};
insert into {{ history.table }} ({{ names }})
select {{ names }} from {{ scd.scd_undone_versions_sql(history, journal, first) }};
delete from {{ journal.entries }} where scd__kind in ('row', 'extract') and scd__run >= {{ first['run'] }};
update {{ journal.runs }} set undone_by = {{ journal.run }}
where run in ({{ undone | map(attribute='run') | join(', ') }});
{{ scd.scd_journal_after_sql(history, journal, 'undo', {}, true) }}
{%- endmacro %}


{# Statements that give the map of replaced ids what it held before the repairs among `undone`, from their backup. #}
{% macro scd_undo_replaced_ids_sql(history, undone) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set repair = undone | selectattr('action', 'eq', 'repair') | list | last %}
  {% set beside = scd.scd_tables_beside(history) if repair else none %}
  {% set ids = beside and beside.companions.get('__replaced_ids') %}
  {% if not ids %}
    {{ return([]) }}
  {% endif %}
  {% set made = scd.scd_time_text(repair['started_at'])[:23] ~ '000' %}
  {% set backup = beside.backups | selectattr('time', 'eq', made) | first %}
  {% if not backup %}
    {% do scd.scd_refuse(
      'Run ' ~ repair['run'] ~ ' is a repair whose backup is gone, so ' ~ ids.label ~ ' cannot be put back as it was. '
      ~ 'Drop or rename that table, then undo again.'
    ) %}
  {% endif %}
  {{ return(scd.scd_restore_ids_sql(history, backup.companions.get('__replaced_ids'), ids)) }}
{% endmacro %}
