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


{# A join, for `scd_changed_versions_sql`, with the keys that a plain run writes. `history` is the altered one. #}
{% macro scd_written_keys_sql(plan, history) -%}
  {%- set scd = dbt if dbt.scd_quote else fabricscd -%}
  {%- set tests = [] -%}
{{ '\n    ' }}join (
        select distinct
  {%- for part in history.key %}
    {%- set staged = plan.key[loop.index0] %} {{ staged.expression or staged.alias }} as {{ part.alias }}{{ ','
      if not loop.last }}
    {%- do tests.append(scd.scd_matches_sql('touched.' ~ part.alias, part.sql, part.type)) %}
  {%- endfor %}
        from {{ plan.stage }} where dbt_change_type <> 'none'
    ) as touched on {{ tests | join(' and ') }}
{%- endmacro %}
