{#
  What one round trip tells about the server, the clock and the snapshot's table. Times are text with six digits.
  Listing tables waits for other sessions' DDL, so `scratch_tables` are sought only where there is no history yet,
  or with `lists_scratch`.
#}
{% macro scd_probe(spec, log=none, lists_scratch=false) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set rows = scd.scd_send(log, 'probe', scd.scd_probe_sql(spec, lists_scratch)) %}
  {% set facts, pretended = rows[0], scd.scd_time_var('scd_clock') %}
  {% set now, clock = scd.scd_time_text(facts['now']), pretended or scd.scd_time_text(facts['clock']) %}
  {% set tables = (facts['table_names'] or '').split('/') %}
  {% set columns = scd.scd_read_columns(rows) %}
  {% set exists = facts['is_table'] | int == 1 or spec.get('any_table', false) and columns != [] %}
  {% if columns and not exists %}
    {% do scd.scd_refuse(
      spec.label ~ ' is a view, but a snapshot must be a table. Drop the view or rename the snapshot.'
    ) %}
  {% elif not clock %}
    {% do scd.scd_refuse('`snapshot_get_time()` gave NULL. It must give the time of the run.') %}
  {% elif pretended and pretended > now %}
    {% do scd.scd_refuse('`scd_clock` is ' ~ pretended ~ ', which is in the future. Give a past time, in UTC.') %}
  {% endif %}

  {# A day covers sources in local time. `believed` is the last `updated_at` that is; no real end is past `horizon`. #}
  {{ return({
    'fabric': facts['edition'] | int == 11, 'babelfish': facts['babelfish'] | int == 1,
    'collation': facts['default_collation'], 'in_transaction': facts['transactions'] | int > 0,
    'now': now, 'clock': clock, 'sentinel': scd.scd_time_text(facts['sentinel']),
    'believed': scd.scd_time_plus(clock, 24), 'horizon': scd.scd_time_plus([now, clock] | max, 24),
    'exists': exists, 'columns': columns, 'shape': rows | map(attribute='weight') | map('int') | sum,
    'clustering': facts['clustering'], 'scratch_tables': tables | select | list,
    'has_policy': facts['predicates'] | int > 0,
    'reads_costly_view': scd.scd_is_costly_view(facts),
  }) }}
{% endmacro %}


{# One row per column of the snapshot's table, or one row if there is no table. #}
{% macro scd_probe_sql(spec, lists_scratch) -%}
  {%- set scd = dbt if dbt.scd_quote else fabricscd -%}
declare @clock datetimeoffset = {{ scd.scd_given_time_sql(scd.scd_clock_sql()) }};
declare @sentinel datetimeoffset = {{ scd.scd_given_time_sql(spec.sentinel or 'null') }};
declare @transactions int = @@trancount, @edition int = cast(serverproperty('EngineEdition') as int);
declare @babelfish int = case when @@version like 'Babelfish%' then 1 else 0 end;
{{ scd.scd_use_sql(spec.database) }}
declare @table int = object_id({{ scd.scd_literal(spec.local) }}), @view int = {{ scd.scd_source_view_sql(spec) }};
declare @predicates int = 0, @definition nvarchar(max), @table_names varchar(max), @clustering nvarchar(4000);
if @babelfish = 0 select @predicates = count(*) from sys.security_predicates where target_object_id = @table;
if @view is not null select @definition = definition from sys.sql_modules where object_id = @view;
{{ 'if @table is null ' if not lists_scratch -}}
select @table_names = string_agg(cast(name as varchar(max)), '/') from sys.tables
    where name like '{{ scd.scd_scratch_prefix(spec) | replace('_', '[_]') }}%'
        and schema_id = schema_id({{ scd.scd_literal(spec.schema) }});
{{ scd.scd_read_clustering_sql() ~ '\n' if spec.cluster_by -}}
select
    @edition as edition, @babelfish as babelfish, @transactions as transactions, @predicates as predicates,
    @view as source_view, @definition as source_definition, @table_names as table_names, @clustering as clustering,
    default_collation,
    cast(sysutcdatetime() as varchar(40)) as now,
    cast(cast(switchoffset(@clock, '+00:00') as datetime2) as varchar(40)) as clock,
    cast(cast(switchoffset(@sentinel, '+00:00') as datetime2) as varchar(40)) as sentinel,
    (select count(*) from sys.tables where object_id = @table) as is_table,
    {{ scd.scd_column_weight_sql() }} as weight, c.is_masked,
    {{ scd.scd_catalog_columns_sql() }}
from (select cast(collation_name as varchar(128)) as default_collation from sys.databases where name = db_name()) as d
left join sys.columns as c on c.object_id = @table
left join sys.types as t on t.user_type_id = c.system_type_id
order by c.column_id;
{{ scd.scd_use_sql(target.database) if spec.database != target.database }}
{%- endmacro %}


{# A view in another database shows no definition, and may be anything. Babelfish takes every table for a view. #}
{% macro scd_is_costly_view(facts) %}
  {% set scd, definition = dbt if dbt.scd_quote else fabricscd, facts['source_definition'] %}
  {% set is_view = facts['source_view'] is not none and not facts['babelfish'] %}
  {{ return(scd.scd_is_costly(definition) if definition else is_view) }}
{% endmacro %}


{# The id of a view among the names that a run's query reads from, or NULL. #}
{% macro scd_source_view_sql(spec) %}
  {% set scd, ids = dbt if dbt.scd_quote else fabricscd, [] %}
  {% for name in spec.get('source_names', []) %}
    {% do ids.append('object_id(' ~ scd.scd_literal(name) ~ ", 'V')") %}
  {% endfor %}
  {{ return('coalesce(' ~ ids | join(', ') ~ ')' if ids | length > 1 else ids | join or 'null') }}
{% endmacro %}


{# dbt-fabric's own clock is local time, which is UTC on Fabric alone. #}
{% macro scd_clock_sql() %}
  {% set clock = snapshot_get_time() | trim %}
  {{ return('sysutcdatetime()' if clock | lower == 'cast(sysdatetime() as datetime2(6))' else clock) }}
{% endmacro %}


{# How the names start of the ordinary tables in which a run of this snapshot works. A later run sweeps them up. #}
{% macro scd_scratch_prefix(spec) %}
  {{ return('scd__work_' ~ local_md5(spec.identifier)[:12] ~ '_') }}
{% endmacro %}
