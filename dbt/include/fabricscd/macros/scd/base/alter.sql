{# Changing a table's columns, be it a history, a journal or a model. #}

{#
  What a table needs to have `columns`, each with its `stored` one if it has any, its quoted `target` name, its `type`,
  and whether it must be `nullable`. That is a list of {action, column, note}. `widen` is ALTER COLUMN, which is tried
  only if the table `may_widen`; `rebuild` is add, copy, drop and rename.
#}
{% macro scd_alterations(columns, may_widen=false) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set alterations = [] %}
  {% for column in columns %}
    {% set stored, type = column.stored, column.type %}
    {% set is_blocked = stored and (stored.identity or column.nullable and not stored.nullable) %}
    {% if not stored %}
      {% set action, note = 'add', 'add ' ~ column.name ~ ' ' ~ type.sql %}
    {% elif stored.type.id != type.id %}
      {% set in_place = may_widen and stored.nullable and not is_blocked
        and scd.scd_widens_in_place(stored.type, type) %}
      {% set action = 'widen' if in_place else 'rebuild' %}
      {% set note = 'widen ' ~ column.name ~ ' from ' ~ stored.type.sql ~ ' to ' ~ type.sql %}
    {% elif is_blocked %}
      {% set action, note = 'rebuild', 'make ' ~ column.name ~ ' a plain nullable column' %}
    {% endif %}
    {% if stored and stored.quoted != column.target %}
      {% set renaming = 'rename ' ~ stored.name ~ ' to ' ~ column.name %}
      {% do alterations.append({'action': 'rename', 'column': column, 'note': renaming}) %}
    {% endif %}
    {% do alterations.append({'action': action, 'column': column, 'note': note}) if action %}
  {% endfor %}
  {{ return(alterations) }}
{% endmacro %}


{#
  The statements that carry out `alterations` on `table`, which is the history or stands beside it. Each is a batch of
  its own, so that it sees the one before. `statistics` are those that would block them.
#}
{% macro scd_alter_sql(history, table, alterations, statistics=[]) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set alter = 'alter table ' ~ table %}
  {% set first, widenings, additions, copies, last = [], [], [], [], [] %}
  {% for name in statistics %}
    {% do first.append('drop statistics ' ~ table ~ '.' ~ scd.scd_quote(name)) %}
  {% endfor %}
  {% for alteration in alterations %}
    {% set column, type = alteration.column, scd.scd_column_type_sql(history.probe, alteration.column.type) %}
    {% if alteration.action == 'rename' %}
      {% do first.append(scd.scd_rename_column_sql(table, column.stored.quoted, column.target)) %}
    {% elif alteration.action == 'widen' %}
      {# ALTER COLUMN resets a NOT NULL that it is not given. Babelfish takes none, and keeps it. #}
      {% set is_required = column.get('is_required') and not history.probe.babelfish %}
      {% set type = type.removesuffix(' null') ~ ' not null' if is_required else type %}
      {% do widenings.append(alter ~ ' alter column ' ~ column.target ~ ' ' ~ type) %}
    {% elif alteration.action == 'add' %}
      {% do additions.append(alter ~ ' add ' ~ column.target ~ ' ' ~ type) %}
      {% do copies.append(column.target ~ " = 'False'") if column.name == history.meta_names.is_deleted %}
    {% else %}
      {% set spare = 'scd__spare_' ~ loop.index %}
      {% do additions.append(alter ~ ' add ' ~ spare ~ ' ' ~ type) %}
      {% do copies.append(spare ~ ' = ' ~ scd.scd_widened_sql(column.target, column.stored.type, column.type)) %}
      {% do last.append(alter ~ ' drop column ' ~ column.target) %}
      {% do last.append(scd.scd_rename_column_sql(table, spare, column.target)) %}
    {% endif %}
  {% endfor %}
  {% set statements, label = [], scd.scd_label_sql(history.probe, history.query_tag) %}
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


{# A stored value in a `new` type. Other adapters keep times as text. #}
{% macro scd_widened_sql(value, old, new) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set is_time = old.family == 'text' and new.family == 'moment' %}
  {{ return(scd.scd_instant_sql(value, old, true) if is_time else scd.scd_convert_sql(value, old, new)) }}
{% endmacro %}


{# Stops if a column would lose its protection: its mask to any change of type, and its permissions to a rebuild. #}
{% macro scd_protection_guard_sql(history, alterations) -%}
  {%- set scd = dbt if dbt.scd_quote else fabricscd -%}
  {%- for alteration in alterations if alteration.action in ('widen', 'rebuild') -%}
    {%- set name = alteration.column.stored.name -%}
declare @scd__protections_{{ loop.index }} int;
select @scd__protections_{{ loop.index }} = count(*)
from sys.columns as c
left join sys.database_permissions as p on p.class = 1 and p.major_id = c.object_id and p.minor_id = c.column_id
where c.object_id = object_id({{ scd.scd_literal(history.local) }}) and c.name = {{ scd.scd_literal(name) }}
    and (c.is_masked = 1{{ ' or p.major_id is not null' if alteration.action == 'rebuild' }});
if @scd__protections_{{ loop.index }} > 0 throw 51703, {{ scd.scd_literal(
      'The column `' ~ name | replace('%', '%%') ~ '` must be altered, which would drop its mask or its permissions. '
      ~ 'Remove them, run the snapshot, and set them again.'
    ) }}, 1;
{% endfor -%}
{%- endmacro %}


{# Gives `table` the name in `names`, within its schema. #}
{% macro scd_rename_table_sql(table, names) -%}
  {%- set scd = dbt if dbt.scd_quote else fabricscd -%}
exec sp_rename {{ scd.scd_literal(table) }}, {{ scd.scd_literal(names.identifier) }}, 'OBJECT';
{%- endmacro %}
