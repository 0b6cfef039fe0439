{# The catalog, renames and writes work on the current database only. #}
{% macro scd_use_sql(database) -%}
use {{ (dbt if dbt.scd_quote else fabricscd).scd_quote(database) }};
{%- endmacro %}


{# The catalog's columns `c` and their types `t`, named as in `sp_describe_first_result_set`. #}
{% macro scd_catalog_columns_sql() -%}
cast(c.name as nvarchar(128)) as name, cast(t.name as nvarchar(128)) as system_type_name,
    c.max_length, c.precision, c.scale, cast(c.collation_name as nvarchar(128)) as collation_name,
    c.is_nullable, c.is_identity as is_identity_column
{%- endmacro %}


{# Its sum over a table's columns `c` changes when a column is added or widened. #}
{% macro scd_column_weight_sql() -%}
c.column_id + c.max_length + c.precision + c.scale
{%- endmacro %}


{# For each of `tables`, which share a database, its columns, hidden ones too. None for one that is not there. #}
{% macro scd_columns_of(probe, tables, log=none) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set rows, columns = scd.scd_send(log, 'columns', scd.scd_columns_of_sql(probe, tables)), [] %}
  {% for table in tables %}
    {% do columns.append(scd.scd_read_columns(rows | selectattr('place', 'eq', loop.index))) %}
  {% endfor %}
  {{ return(columns) }}
{% endmacro %}


{% macro scd_columns_of_sql(probe, tables) -%}
  {%- set scd = dbt if dbt.scd_quote else fabricscd -%}
{{ scd.scd_use_sql(tables[0].database) }}
select place, {{ scd.scd_catalog_columns_sql() }}
from {{ scd.scd_wanted_tables_sql(tables) }}
join {{ scd.scd_one_tables_columns(probe) }} as c on c.object_id = wanted.id
left join sys.types as t on t.user_type_id = c.system_type_id
order by c.column_id;
{{ scd.scd_use_sql(target.database) if tables[0].database != target.database }}
{%- endmacro %}


{# A derived table `wanted` with the `place` and the `id` of each of `tables`. #}
{% macro scd_wanted_tables_sql(tables) -%}
  {%- set scd = dbt if dbt.scd_quote else fabricscd -%}
(values
  {%- for table in tables %}
    ({{ loop.index }}, object_id({{ scd.scd_literal(table.local) }})){{ ',' if not loop.last }}
  {%- endfor %}
) as wanted (place, id)
{%- endmacro %}


{# The names of the place in which a history's work tables are made: its own, unless it is only to be read. #}
{% macro scd_workplace(history) %}
  {{ return(history.get('work') or history) }}
{% endmacro %}


{% macro scd_use_workplace_sql(history) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {{ return(scd.scd_use_sql(scd.scd_workplace(history).database)) }}
{% endmacro %}
