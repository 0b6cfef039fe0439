{# The statement that loads the first versions into the staging table. A faulty row gets no `dbt_updated_at`. #}
{% macro scd_first_versions_sql(plan) -%}
  {%- set scd = dbt if dbt.scd_quote else fabricscd -%}
  {%- set start = scd.scd_time_sql(plan.settings.first_valid_from) if plan.settings.first_valid_from
    else 'case when scd__updated <= ' ~ plan.believed ~ '\n        then scd__updated else ' ~ plan.clock ~ ' end'
    if plan.time else plan.clock -%}
  {%- set columns = scd.scd_new_columns_sql(plan, {
    'scd_id': scd.scd_version_id_sql(plan, start),
    'updated_at': "case when scd__note <> 'undated' then null else scd__updated end",
    'valid_from': start, 'valid_to': scd.scd_time_sql(plan.probe.sentinel), 'is_deleted': "'False'",
  }) -%}
  {%- set rows -%}
(select *, count(*) over (partition by {{ plan.key_aliases | join(', ') }}) as scd__rows from scd__source) as counted
where scd__flagged = 0 or scd__rows > 1 or scd__note <> 'undated'
  {%- endset -%}
-- Give each row of the snapshot's query its first version.
{{ scd.scd_create_table_sql(
  plan.probe, plan.stage, scd.scd_source_sql(plan, plan.query), columns,
  rows if plan.settings.deleted_when else 'scd__source', scd.scd_clustering(plan), plan.history.query_tag
) }}
{%- endmacro %}


{% macro scd_first_load_checks(plan) %}
  {% set scd, time = dbt if dbt.scd_quote else fabricscd, plan.time %}
  {% set is_faulty = plan.meta.updated_at.target ~ ' is null' %}
  {% set counts = {'new': 'count_big(*)', 'faults': scd.scd_count_where_sql(is_faulty)} %}
  {% if time %}
    {% do counts.update({
      'undated': scd.scd_count_where_sql(scd.scd_blank_to_null_sql(time.expression, time.type) ~ ' is null'),
      'unbelieved': scd.scd_count_where_sql(plan.meta.updated_at.target ~ ' > ' ~ plan.believed),
    }) %}
  {% endif %}
  {% set versions = plan.stage ~ ' as source_data' %}
  {% set keys = '(select distinct ' ~ scd.scd_stored_key_sql(plan) ~ ' from ' ~ versions ~ ') as distinct_keys' %}
  {{ return([
    scd.scd_check('Count the versions.', versions, counts),
    scd.scd_check('Count their keys.', keys, {'keys': 'count_big(*)'}),
  ]) }}
{% endmacro %}


{# The statement that makes the table `versions` the history. It replaces no table, so the second of two runs fails. #}
{% macro scd_publish_sql(plan, versions) -%}
  {%- set scd, history = dbt if dbt.scd_quote else fabricscd, plan.history -%}
  {%- if versions[0] == '#' -%}
{{ scd.scd_create_table_sql(
  plan.probe, history.local, '', '*', versions, scd.scd_clustering(plan), history.query_tag
) }}
  {%- else -%}
{{ scd.scd_rename_table_sql(versions, history) }}
  {%- endif -%}
{%- endmacro %}


{# The history's columns, with meta `values` by role. The casts make each nullable and no IDENTITY. #}
{% macro scd_new_columns_sql(plan, values) -%}
  {%- set has_own_hash = (dbt if dbt.scd_quote else fabricscd).scd_override('snapshot_hash_arguments') -%}
  {%- for column in plan.columns %}
    cast({{ column.alias }} as {{ column.type.sql }}) as {{ column.target }},
  {%- endfor %}
  {%- for role, column in plan.meta.items() %}
    {{ values[role] if role == 'scd_id' and has_own_hash else 'cast(' ~ values[role] ~ ' as ' ~ column.type.sql ~ ')' }}
        as {{ column.target }}{{ ',' if not loop.last }}
  {%- endfor -%}
{%- endmacro %}


{# What is wrong with a loaded row, or NULL. Only a value that was cut no longer shows in its columns. #}
{% macro scd_first_note_sql(plan) -%}
  {%- set scd = dbt if dbt.scd_quote else fabricscd -%}
  {%- set notes = scd.scd_row_notes(plan, false) | selectattr(0, 'in', ('incomplete', 'unplaced', 'unreadable'))
    | list -%}
case when {{ plan.meta.updated_at.target }} is null then {{ scd.scd_first_note_of_sql(notes, "'cut'") }} end
{%- endmacro %}


{# The faulty rows among the first versions, as they would be staged. #}
{% macro scd_first_faults_sql(plan) -%}
  {%- set scd = dbt if dbt.scd_quote else fabricscd -%}
  {%- set key = plan.key_aliases | join(', ') -%}
(
    select {{ key }}, coalesce(min(scd__note), 'duplicate') as scd__event
    from (
        select {{ scd.scd_stored_key_sql(plan) }},
            {{ scd.scd_first_note_sql(plan) }} as scd__note
        from {{ plan.stage }} as source_data
    ) as versions
    group by {{ key }}
    having count(*) > 1 or count(scd__note) > 0
)
{%- endmacro %}


{# The key's parts under their aliases, from a table with the history's columns. #}
{% macro scd_stored_key_sql(plan, field='target') -%}
  {%- for part in plan.key -%}
{{ (dbt if dbt.scd_quote else fabricscd).scd_named_sql(part.expression or part[field], part.alias) }}
    {{- ', ' if not loop.last }}
  {%- endfor -%}
{%- endmacro %}


{% macro scd_clustering(plan) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set columns = scd.scd_listed_columns('cluster_by', plan.history.cluster_by, plan.all_columns) %}
  {{ return(columns | map(attribute='target') | list) }}
{% endmacro %}
