{# What a run sends once the checks are made: its verdict, and the statements that it then writes with. #}

{#
  Sets `@scd__verdict` to the first of `verdicts` whose condition holds. If none does, runs `preparations`, which change
  the tables' shape, and then `changes`, provided that `when` holds.
#}
{% macro scd_judged_write_sql(checks, verdicts, preparations, changes, when=none) -%}
  {%- set scd = dbt if dbt.scd_quote else fabricscd -%}
  {%- set changes = changes | select | map('trim') | join('\n\n') -%}
declare @scd__verdict varchar(20);
  {%- for verdict, conditions in verdicts.items() if conditions | select | list %}
    {%- if loop.first %}

-- Write only if nothing is in question.
set @scd__verdict = case
    {%- endif %}
    when {{ conditions | select | join('\n        or ') }} then '{{ verdict }}'{{ '\nend;' if loop.last }}
  {%- endfor %}
  {%- if preparations %}
if @scd__verdict is null
begin
{{ preparations | join('\n') }}
end;
  {%- endif %}
  {%- if changes %}
if @scd__verdict is null{{ ' and (' ~ when ~ ')' if when }}
begin
{{ scd.scd_exec_with_checks_sql(changes, checks) if preparations else changes }}
end;
  {%- endif -%}
{%- endmacro %}


{# The row that a batch ends in: its verdict, and the values of `checks`. #}
{% macro scd_verdict_row_sql(checks) -%}
select @scd__verdict as verdict
  {%- for names in (dbt if dbt.scd_quote else fabricscd).scd_variables_of(checks) | batch(3) %},
    {% for name in names %}@scd__{{ name }} as "{{ name }}"{{ ', ' if not loop.last }}{% endfor %}
  {%- endfor %};
{%- endmacro %}


{# Gives every open version the present sentinel, if any lacks it. #}
{% macro scd_move_sentinel_sql(plan) -%}
  {%- set scd = dbt if dbt.scd_quote else fabricscd -%}
  {%- set history, sentinel = scd.scd_altered_history(plan), scd.scd_time_sql(plan.probe.sentinel) -%}
-- Move the open versions to the present dbt_valid_to_current.
if @scd__moved > 0
update {{ history.local }} set {{ plan.meta.valid_to.target }} = {{ sentinel }}
where {{ scd.scd_history_open_sql(history) }}{{ scd.scd_end_sql(history) }}
{%- endmacro %}


{# The history once its columns are altered. #}
{% macro scd_altered_history(plan) %}
  {% set meta, key, data = {}, [], plan.dropped | list %}
  {% for column in plan.columns %}
    {% do data.append({'quoted': column.target, 'type': column.type}) %}
  {% endfor %}
  {% for role, column in plan.meta.items() %}
    {% do meta.update({role: {'quoted': column.target, 'type': column.type}}) %}
  {% endfor %}
  {% for part in plan.key %}
    {% do key.append({'sql': part.expression or part.target, 'type': part.type}) %}
  {% endfor %}
  {{ return(dict(plan.history, meta=meta, key=key, data=data, rows=plan.history.local)) }}
{% endmacro %}


{# A query for the ids of the versions that the write adds, changes or removes. #}
{% macro scd_touched_ids_sql(plan) -%}
  {%- set scd = dbt if dbt.scd_quote else fabricscd -%}
  {%- set history, id = scd.scd_altered_history(plan), plan.meta.scd_id -%}
select {{ id.alias }} as scd__id from {{ plan.stage }}
where dbt_change_type = 'insert'{{ " or scd__event in ('restated', 'removed', 'twin')" if plan.route == 'backfill' }}
union all
select history.{{ id.target }} from {{ history.local }} as history
join {{ scd.scd_staged_beside_history_sql(plan, plan.stage) }}
    on {{ scd.scd_finds_version_sql(plan) }}
  {%- if plan.is_thorough %}
union all
select {{ id.target }} from {{ history.local }}
where @scd__moved > 0 and {{ scd.scd_history_open_sql(history) }}
  {%- endif -%}
{%- endmacro %}
