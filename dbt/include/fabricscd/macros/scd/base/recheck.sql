{#
  What was read before a transaction may have changed by the time that it begins. So the transaction starts with
  *checks*: each reads a few values, and may expect them to be as they were.
#}

{#
  `numbers` and `texts` map names to aggregates over `rows`, which is what follows FROM. `expected` maps some of those
  names to SQL for the values that they must have. Fabric reads no table in a statement that reads the `catalog`.
#}
{% macro scd_check(about, rows, numbers={}, texts={}, expected={}, catalog=false) %}
  {{ return({
    'about': about, 'rows': rows, 'numbers': numbers, 'texts': texts, 'expected': expected, 'catalog': catalog,
  }) }}
{% endmacro %}


{# The check, expecting each value to be what `row`, an earlier answer to it, says. #}
{% macro scd_unchanged_since(check, row) %}
  {% set scd, expected = dbt if dbt.scd_quote else fabricscd, {} %}
  {% for name in check.numbers %}
    {% do expected.update({name: row[name] | int}) %}
  {% endfor %}
  {% for name in check.texts %}
    {% do expected.update({name: scd.scd_literal(row[name] or '')}) %}
  {% endfor %}
  {{ return(dict(check, expected=expected)) }}
{% endmacro %}


{# What follows FROM in a query for one row, with the values of all `checks`. #}
{% macro scd_checks_sql(checks) -%}
  {%- for check in checks -%}
{{ '\ncross join ' if not loop.first }}(
    -- {{ check.about }}
    select
    {%- for name, sql in dict(check.numbers, **check.texts).items() %}
        {{ sql }} as "{{ name }}"{{ ',' if not loop.last }}
    {%- endfor %}
    {%- if check.rows %}
    from {{ check.rows }}
    {%- endif %}
) as check_{{ loop.index }}
  {%- endfor -%}
{%- endmacro %}


{#
  Reads `checks` into variables, `@scd__<name>`, with one statement for the catalog and one for the tables.
  A value that is not as expected is a conflict.
#}
{% macro scd_recheck_sql(history, checks) -%}
  {%- set scd, checks = dbt if dbt.scd_quote else fabricscd, checks | select | list -%}
  {%- for group in [checks | selectattr('catalog') | list, checks | rejectattr('catalog') | list] if group -%}
    {%- set variables, surprises = scd.scd_variables_of(group), scd.scd_surprises_sql(group) -%}
{{ '\n\n' if not loop.first -}}
-- Check the {{ 'catalog' if group[0].catalog else 'rows' }}.
declare {{ scd.scd_declarations_sql(variables) }};
select
    {%- for names in variables | batch(3) %}
    {% for name in names %}@scd__{{ name }} = "{{ name }}"{{ ', ' if not loop.last }}{% endfor %}
      {{- ',' if not loop.last }}
    {%- endfor %}
from {{ scd.scd_checks_sql(group) }}{{ ';' if group[0].catalog else scd.scd_end_sql(history) }}
    {%- if surprises %}
if {{ surprises | join('\n    or ') }}
    {{ scd.scd_throw_overtaken_sql() }}
    {%- endif -%}
  {%- endfor -%}
{%- endmacro %}


{% macro scd_surprises_sql(checks) %}
  {% set surprises = [] %}
  {% for check in checks %}
    {% for name, value in check.expected.items() %}
      {% set blank = "''" if name in check.texts else 0 %}
      {% do surprises.append('coalesce(@scd__' ~ name ~ ', ' ~ blank ~ ') <> ' ~ value) %}
    {% endfor %}
  {% endfor %}
  {{ return(surprises) }}
{% endmacro %}


{% macro scd_throw_overtaken_sql() -%}
throw 51701, 'Another run changed the snapshot meanwhile. (51701)', 1;
{%- endmacro %}


{# The types of the variables that `checks` are read into, by name. #}
{% macro scd_variables_of(checks) %}
  {% set types = {} %}
  {% for check in checks | select %}
    {% do types.update(types.fromkeys(check.numbers, 'bigint')) %}
    {% do types.update(types.fromkeys(check.texts, 'varchar(60)')) %}
  {% endfor %}
  {{ return(types) }}
{% endmacro %}


{% macro scd_declarations_sql(variables) -%}
  {%- for pairs in variables.items() | batch(4) -%}
    {%- for name, type in pairs %}@scd__{{ name }} {{ type }}{{ ', ' if not loop.last }}{% endfor -%}
    {{- ',\n    ' if not loop.last -}}
  {%- endfor -%}
{%- endmacro %}


{# Runs `sql` as a batch of its own, which sees the columns that this one has added, and the variables of `checks`. #}
{% macro scd_exec_with_checks_sql(sql, checks) -%}
  {%- set scd = dbt if dbt.scd_quote else fabricscd -%}
  {%- set variables = scd.scd_variables_of(checks) -%}
declare @scd__sql nvarchar(max) = cast(N'' as nvarchar(max)) + {{ scd.scd_long_literal(sql) }};
exec sp_executesql @scd__sql, N'{{ scd.scd_declarations_sql(variables) }}',
    @scd__{{ variables | join(', @scd__') }};
{%- endmacro %}


{# The table has the columns that the probe found. #}
{% macro scd_columns_check(history) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set rows = scd.scd_one_tables_columns(history.probe)
    ~ ' as c where c.object_id = object_id(' ~ scd.scd_literal(history.local) ~ ')' %}
  {{ return(scd.scd_check(
    'The columns are as they were.', rows, {'shape': 'sum(' ~ scd.scd_column_weight_sql() ~ ')'},
    expected={'shape': history.probe.shape}, catalog=true
  )) }}
{% endmacro %}


{# The table `local` is there, or with `exists=false` is not. `name` tells two such checks apart. #}
{% macro scd_table_check(name, local, exists=true) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set found = 'case when object_id(' ~ scd.scd_literal(local) ~ ') is null then 0 else 1 end' %}
  {{ return(scd.scd_check(
    'No other run has ' ~ ('dropped' if exists else 'made') ~ ' the table.', none, {name: found},
    expected={name: exists | int}, catalog=true
  )) }}
{% endmacro %}


{% macro scd_count_where_sql(condition) %}
  {{ return('count_big(case when ' ~ condition ~ ' then 1 end)') }}
{% endmacro %}
