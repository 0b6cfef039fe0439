{# Every spelling that differs between Fabric Warehouse, SQL Server and Babelfish. #}

{# A new table from `select <columns> from <rest>`. `ctes` is a list without the word WITH. #}
{% macro scd_create_table_sql(probe, table, ctes, columns, rest, cluster_by=[], label=none) -%}
  {%- set scd = dbt if dbt.scd_quote else fabricscd -%}
  {%- if probe.fabric -%}
create table {{ table }}
    {{- ' with (distribution = round_robin)' if table[0] == '#' else scd.scd_cluster_by_sql(cluster_by, true) }} as
{% endif -%}
{{ 'with' ~ (' ' if ctes[0] != '\n') ~ ctes ~ '\n' if ctes }}select {{ columns }}
{{ 'into ' ~ table ~ '\n' if not probe.fabric }}from {{ rest }}{{ scd.scd_label_sql(probe, label) }};
{%- endmacro %}


{# Ends a statement with its `query_tag`. Babelfish has no labels. #}
{% macro scd_label_sql(probe, label) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {{ return('\n' ~ scd.scd_option_sql(label) if label and probe.fabric else '') }}
{% endmacro %}


{# What ends a statement that reads or writes the rows of a history. #}
{% macro scd_end_sql(history) %}
  {{ return((dbt if dbt.scd_quote else fabricscd).scd_label_sql(history.probe, history.query_tag) ~ ';') }}
{% endmacro %}


{# Clustering changes no result, so SQL Server goes without. #}
{% macro scd_cluster_by_sql(names, is_fabric) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% if names | length > 4 %}
    {% do scd.scd_refuse_config('`cluster_by` takes at most 4 columns, not ' ~ names | length ~ '.') %}
  {% endif %}
  {% set quoted = [] %}
  {% for name in names %}
    {% do quoted.append(scd.scd_quote(scd.scd_unquote_name(name))) %}
  {% endfor %}
  {{ return(' with (cluster by (' ~ quoted | join(', ') ~ '))' if quoted and is_fabric else '') }}
{% endmacro %}


{# In the probe, sets `@clustering` to the clustering columns of `@table`. Only Fabric's catalog has them. #}
{% macro scd_read_clustering_sql() -%}
if @edition = 11 exec sp_executesql N'
    select @names = string_agg(cast(c.name as nvarchar(128)), '', '') within group (order by i.data_clustering_ordinal)
    from sys.index_columns as i join sys.columns as c on c.object_id = i.object_id and c.column_id = i.column_id
    where i.object_id = @id and i.data_clustering_ordinal > 0',
    N'@id int, @names nvarchar(4000) output', @table, @clustering output;
{%- endmacro %}


{% macro scd_copy_table_sql(probe, copy, table) -%}
  {%- if probe.fabric -%}
create table {{ copy }} as clone of {{ table }};
  {%- else -%}
select * into {{ copy }} from {{ table }};
  {%- endif -%}
{%- endmacro %}


{# On Fabric two writers of one table conflict at commit. Elsewhere the second must wait. #}
{% macro scd_lock_sql(probe, table) -%}
  {%- if not probe.fabric -%}
    {%- set scd = dbt if dbt.scd_quote else fabricscd -%}
    {%- set lock -%}
declare @result int;
exec @result = sp_getapplock 'fabricscd {{ local_md5(table | lower) }}', 'Exclusive', 'Transaction';
if @result < 0 {{ scd.scd_throw_overtaken_sql() }}
      {%- if probe.babelfish %}
{#- It has no statistics on a null-safe join's keys, and would sort or loop. This lasts until the commit. #}
declare @setting varchar(9) = set_config('enable_mergejoin', 'off', true) + set_config('enable_nestloop', 'off', true);
      {%- endif %}
    {%- endset -%}
    {#- In a batch of its own, which tells the adapter that the session keeps nothing. -#}
{{ scd.scd_exec_sql(lock) }};
  {%- endif -%}
{%- endmacro %}


{# Around `statements` that compare a history. Fabric shows them one state; elsewhere other runs must wait. #}
{% macro scd_steady_read_sql(probe, table, statements) %}
  {% set lock = (dbt if dbt.scd_quote else fabricscd).scd_lock_sql(probe, table) %}
  {{ return(['begin transaction;', lock, statements, 'commit transaction;'] | join('\n') if lock else statements) }}
{% endmacro %}


{# Only MERGE conflicts on Fabric when it merely inserts. Elsewhere the lock does that. Babelfish has no MERGE. #}
{% macro scd_writes_by_merge(probe) %}
  {{ return(probe.fabric) }}
{% endmacro %}


{# More of the condition of a FULL JOIN on `parts`. Babelfish needs an equality that it can hash, as binary's is not. #}
{% macro scd_full_join_aid_sql(probe, parts, left, right) -%}
  {%- for part in parts if probe.babelfish and part.type.family == 'binary' %}
        and coalesce(convert(varchar(max), {{ left }}.{{ part.alias }}, 2), '')
            = coalesce(convert(varchar(max), {{ right }}.{{ part.alias }}, 2), '')
  {%- endfor -%}
{%- endmacro %}


{% macro scd_has_statistics(probe) %}
  {{ return(not probe.babelfish) }}
{% endmacro %}


{# The catalog view for the columns of one table. Babelfish's `sys.columns` reads the whole catalog. #}
{% macro scd_one_tables_columns(probe) %}
  {{ return('sys.all_columns' if probe.babelfish else 'sys.columns') }}
{% endmacro %}


{# A column's type in ALTER TABLE. Babelfish takes neither NULL nor COLLATE there. #}
{% macro scd_column_type_sql(probe, type) %}
  {% set collate = type.collation and (probe.fabric or type.collation != probe.collation) %}
  {{ return(type.sql ~ (' collate ' ~ type.collation if collate else '') ~ (' null' if probe.fabric else '')) }}
{% endmacro %}


{#
  A batch that returns the columns of `select <columns> from <rest>`, without running it.
  Babelfish describes neither a query with CTEs nor lengths, so there an empty table stands in.
#}
{% macro scd_describe_sql(probe, header, ctes, columns, rest) -%}
  {%- set scd = dbt if dbt.scd_quote else fabricscd -%}
  {%- if probe.babelfish -%}
    {%- set table = scd.scd_quote('scd__shape_' ~ local_md5(invocation_id ~ probe.now ~ ctes)) -%}
{{ header }}begin try
begin transaction;
with {{ ctes }}
select top 0 {{ columns }} into {{ table }} from {{ rest }};
select {{ scd.scd_catalog_columns_sql() }}
from {{ scd.scd_one_tables_columns(probe) }} as c left join sys.types as t on t.user_type_id = c.system_type_id
where c.object_id = object_id({{ scd.scd_literal(table) }}) order by c.column_id;
drop table {{ table }};
commit transaction;
end try
begin catch
if @@trancount > 0 rollback transaction;
throw;
end catch;
  {%- else -%}
    {%- set query = header ~ 'with ' ~ ctes ~ '\nselect ' ~ columns ~ ' from ' ~ rest -%}
    {#- The argument must be one literal, so a space breaks each line continuation. -#}
exec sp_describe_first_result_set @tsql = {{ scd.scd_literal(modules.re.sub('(?<=\\\\)(?=[\r\n])', ' ', query)) }};
  {%- endif -%}
{%- endmacro %}


{# Whether a described type is the real one. Babelfish reports any decimal whose size it did not work out as this. #}
{% macro scd_is_exact_type(probe, type) %}
  {{ return(type.family != 'other' and not (probe.babelfish and type.sql == 'decimal(38,38)')) }}
{% endmacro %}


{# The type in which a value of `type` is stored. `stored` is the type that its column has so far, if any. #}
{% macro scd_storable_type(probe, type, stored=none) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set name = type.name %}
  {% set type = {
    'text': ['varchar', -1], 'ntext': ['nvarchar', -1], 'xml': ['nvarchar', -1], 'json': ['nvarchar', -1],
    'image': ['varbinary', -1], 'timestamp': ['varbinary', 8], 'rowversion': ['varbinary', 8],
  }.get(name, [name, type.size]) + [type.scale, type.collation] %}
  {% set name, size, scale, collation = type %}
  {% set is_utf8 = scd.scd_code_page(collation) == 'utf8' %}

  {% if probe.babelfish and name == 'decimal' and scale == 38 %}
    {% set type = [name, 38, stored.scale if stored and stored.sql[:11] == 'decimal(38,' else 18] %}
  {% elif probe.fabric and (name in ('nchar', 'nvarchar') or collation and not is_utf8) %}
    {# One UTF-16 unit, or one byte of another code page, takes up to three bytes of UTF-8. #}
    {% set size = size * 3 if 0 < size * 3 <= 8000 else -1 %}
    {% set type = ['varchar', size, none, collation if is_utf8 else probe.collation] %}
  {% elif probe.fabric and (name in ('datetime', 'smalldatetime', 'datetimeoffset')
      or scale == 7 and name == 'datetime2') %}
    {% set type = ['datetime2', none, 6] %}
  {% elif probe.fabric and name == 'time' %}
    {% set type = [name, none, [scale, 6] | min] %}
  {% elif probe.fabric %}
    {% set stand_in = {'tinyint': 'smallint', 'money': 'decimal', 'smallmoney': 'decimal', 'binary': 'varbinary'} %}
    {% set type = [stand_in.get(name, name)] + type[1:] %}
  {% endif %}
  {{ return(scd.scd_type(*type)) }}
{% endmacro %}


{# The code page of a collation, where its name tells; else the name. #}
{% macro scd_code_page(collation) %}
  {% set name = (collation or '') | lower %}
  {% set is_latin = modules.re.search('^latin1_general|_cp1_', name) %}
  {{ return('utf8' if name.endswith('utf8') else '1252' if is_latin else name) }}
{% endmacro %}


{# Text that `=` compares code by code. A code page that has no known binary collation goes through Unicode. #}
{% macro scd_binary_text_sql(value, type) %}
  {% set code_page = (dbt if dbt.scd_quote else fabricscd).scd_code_page(type.collation) %}
  {% if '_bin2' in (type.collation or '') | lower %}
    {{ return(value) }}
  {% elif code_page == 'utf8' %}
    {{ return(value ~ ' collate Latin1_General_100_BIN2_UTF8') }}
  {% elif code_page == '1252' or type.name[0] == 'n' %}
    {{ return(value ~ ' collate Latin1_General_100_BIN2') }}
  {% endif %}
  {{ return('cast(' ~ value ~ ' as nvarchar(max)) collate Latin1_General_100_BIN2') }}
{% endmacro %}
