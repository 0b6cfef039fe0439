{#
  The statements that carry out `alterations`, each a batch of its own so that it sees the one before.
  `statistics` are those that would block them.
#}
{% macro scd_alter_sql(plan, table, alterations, statistics=[]) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set alter = 'alter table ' ~ table %}
  {% set first, widenings, additions, copies, last = [], [], [], [], [] %}
  {% for name in statistics %}
    {% do first.append('drop statistics ' ~ table ~ '.' ~ scd.scd_quote(name)) %}
  {% endfor %}
  {% for alteration in alterations %}
    {% set column, type = alteration.column, scd.scd_column_type_sql(plan.probe, alteration.column.type) %}
    {% if alteration.action == 'rename' %}
      {% do first.append(scd.scd_rename_column_sql(table, column.stored.quoted, column.target)) %}
    {% elif alteration.action == 'widen' %}
      {% do widenings.append(alter ~ ' alter column ' ~ column.target ~ ' ' ~ type) %}
    {% elif alteration.action == 'add' %}
      {% do additions.append(alter ~ ' add ' ~ column.target ~ ' ' ~ type) %}
      {% do copies.append(column.target ~ " = 'False'") if column is sameas plan.meta.is_deleted %}
    {% else %}
      {% set spare = 'scd__spare_' ~ loop.index %}
      {% do additions.append(alter ~ ' add ' ~ spare ~ ' ' ~ type) %}
      {% do copies.append(spare ~ ' = ' ~ scd.scd_rebuilt_value_sql(column)) %}
      {% do last.append(alter ~ ' drop column ' ~ column.target) %}
      {% do last.append(scd.scd_rename_column_sql(table, spare, column.target)) %}
    {% endif %}
  {% endfor %}

  {% set statements, label = [], scd.scd_label_sql(plan.probe, plan.history.query_tag) %}
  {% set copying = ['update ' ~ table ~ ' set ' ~ copies | join(', ') ~ label] if copies else [] %}
  {% for statement in first + widenings + additions + copying + last %}
    {% set sql = scd.scd_exec_sql(statement) ~ ';' %}
    {% do statements.append(
      'set @scd__widening = 1;\n' ~ sql ~ '\nset @scd__widening = 0;' if statement in widenings else sql
    ) %}
  {% endfor %}
  {{ return(statements) }}
{% endmacro %}


{% macro scd_rename_column_sql(table, old, new) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set names = [scd.scd_literal(table ~ '.' ~ old), scd.scd_literal(scd.scd_unquote_name(new))] %}
  {{ return('exec sp_rename ' ~ names | join(', ') ~ ", 'COLUMN'") }}
{% endmacro %}


{% macro scd_rebuilt_value_sql(column) %}
  {% set scd, old, new = dbt if dbt.scd_quote else fabricscd, column.stored.type, column.type %}
  {% if old.family == 'text' and new.family == 'moment' %}
    {{ return(scd.scd_instant_sql(column.target, old, true)) }}
  {% endif %}
  {{ return(scd.scd_convert_sql(column.target, old, new)) }}
{% endmacro %}


{# Stops if a column would lose its protection: its mask to any change of type, and its permissions to a rebuild. #}
{% macro scd_protection_guard_sql(plan, alterations) -%}
  {%- set scd = dbt if dbt.scd_quote else fabricscd -%}
  {%- for alteration in alterations if alteration.action in ('widen', 'rebuild') -%}
    {%- set name = alteration.column.stored.name -%}
declare @scd__protections_{{ loop.index }} int;
select @scd__protections_{{ loop.index }} = count(*)
from sys.columns as c
left join sys.database_permissions as p on p.class = 1 and p.major_id = c.object_id and p.minor_id = c.column_id
where c.object_id = object_id({{ scd.scd_literal(plan.history.local) }}) and c.name = {{ scd.scd_literal(name) }}
    and (c.is_masked = 1{{ ' or p.major_id is not null' if alteration.action == 'rebuild' }});
if @scd__protections_{{ loop.index }} > 0 throw 51703, {{ scd.scd_literal(
      'The column `' ~ name | replace('%', '%%') ~ '` must be altered, which would drop its mask or its permissions. '
      ~ 'Remove them, run the snapshot, and set them again.'
    ) }}, 1;
{% endfor -%}
{%- endmacro %}
