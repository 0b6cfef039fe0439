{# Statements that apply the staged rows in `source`. An open version is found by key, since ids may collide. #}
{% macro scd_apply_sql(plan, source) -%}
  {%- set scd = dbt if dbt.scd_quote else fabricscd -%}
  {%- set table, columns, end = plan.history.local, plan.all_columns, scd.scd_end_sql(plan.history) -%}
  {%- set staged = scd.scd_staged_names(plan) -%}
  {%- if scd.scd_writes_by_merge(plan.probe) -%}
merge into {{ table }} as history
using {{ scd.scd_staged_beside_history_sql(plan, source, staged) }}
    on {{ scd.scd_finds_version_sql(plan) }}
when matched then update set
    {{ scd.scd_assignments_sql(plan) }}
when not matched and {{ staged.dbt_change_type }} = 'insert' then
    insert ({{ columns | join(', ', 'target') }})
    values ({% for column in columns %}{{ staged[column.alias] }}{{ ', ' if not loop.last }}{% endfor %}){{ end }}
  {%- else -%}
update history set
    {{ scd.scd_assignments_sql(plan) }}
from {{ table }} as history
join {{ scd.scd_staged_beside_history_sql(plan, source, staged) }}
    on {{ scd.scd_finds_version_sql(plan) }};
insert into {{ table }} ({{ columns | join(', ', 'target') }})
select {{ columns | join(', ', 'alias') }}
from {{ source }} as staged
where dbt_change_type = 'insert';
  {%- endif -%}
{%- endmacro %}


{#
  How a join with the history refers to each column of the staged rows, which have the history's and their `own`.
  A key's expression must mean the history's columns there, so then the staged ones are renamed.
#}
{% macro scd_staged_names(plan, own=['dbt_change_type', 'scd__event']) %}
  {% set names, renames = {}, plan.key | selectattr('expression') | list %}
  {% for alias in own + plan.all_columns | map(attribute='alias') | list %}
    {% set renamed = 'scd__' ~ loop.index ~ '_' ~ modules.re.sub('[^A-Za-z0-9_]', '', alias)[:40] %}
    {% do names.update({alias: 'staged.' ~ (renamed if renames else alias)}) %}
  {% endfor %}
  {% for part in renames %}
    {% do names.update({part.alias: 'staged.' ~ part.alias}) %}
  {% endfor %}
  {{ return(names) }}
{% endmacro %}


{# The staged rows under those `names`, to go after JOIN or USING. #}
{% macro scd_staged_beside_history_sql(plan, source, names) -%}
  {%- set scd = dbt if dbt.scd_quote else fabricscd -%}
  {%- set items = scd.scd_key_expressions(plan) -%}
  {%- if items -%}
(
    select {{ items | join(', ') }}
    {%- for alias, name in names.items() if name != 'staged.' ~ alias %},
        {{ alias }} as {{ name | replace('staged.', '', 1) }}
    {%- endfor %}
    from {{ source }} as changes
) as staged
  {%- else -%}
{{ source }} as staged
  {%- endif -%}
{%- endmacro %}


{% macro scd_finds_version_sql(plan) -%}
  {%- set scd = dbt if dbt.scd_quote else fabricscd -%}
{{ scd.scd_staged_names(plan).dbt_change_type }} in ('update', 'delete')
        and {{ scd.scd_history_current_sql(scd.scd_altered_history(plan), 'history.') }}
        and {{ scd.scd_finds_key_sql(plan, scd.scd_staged_names(plan),
          plan.deletes_missing or plan.route == 'backfill') }}
{%- endmacro %}


{# The source's NOT NULL holds for the staged keys, unless some come `from_history`. #}
{% macro scd_finds_key_sql(plan, names, from_history) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set tests = [] %}
  {% for part in plan.key %}
    {% set staged, stored = names[part.alias], part.expression or 'history.' ~ part.target %}
    {% do tests.append(scd.scd_matches_sql(staged, stored, part.type) if part.nullable or from_history
      else staged ~ ' = ' ~ stored) %}
  {% endfor %}
  {{ return(tests | join('\n        and ')) }}
{% endmacro %}


{# A staged `dbt_updated_at` of NULL leaves the stored one. A refreshed version learns its `updated_at`. #}
{% macro scd_assignments_sql(plan) -%}
  {%- set scd = dbt if dbt.scd_quote else fabricscd -%}
  {%- set meta, staged, events = plan.meta, scd.scd_staged_names(plan), scd.scd_redating_events(plan) -%}
{{ meta.valid_to.target }} = {{ staged[meta.valid_to.alias] }}
  {%- if events %},
    {{ meta.updated_at.target }} = coalesce({{ staged[meta.updated_at.alias] }}, history.{{ meta.updated_at.target }})
  {%- endif %}
  {%- for column in (plan.time.inputs if 'refreshed' in events else []) if column not in plan.overwritten %},
    {{ column.target }} = case when {{ staged.scd__event }} = 'refreshed'
        {{- ' and history.' ~ column.target ~ ' is null' if not scd.scd_refreshes_time_column(plan) }}
        then {{ staged[column.alias] }} else history.{{ column.target }} end
  {%- endfor %}
  {%- for column in plan.overwritten %},
    {{ column.target }} = case when {{ staged.scd__event }} in ('overwritten', 'refreshed')
        then {{ staged[column.alias] }} else history.{{ column.target }} end
  {%- endfor -%}
{%- endmacro %}
