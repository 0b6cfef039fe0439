{% macro fabricscd__get_merge_sql(target, source, unique_key, dest_columns, incremental_predicates=none) -%}
  {%- set keys, predicates = dbt.scd_as_list(unique_key), dbt.scd_as_list(incremental_predicates) -%}
  {%- if not keys -%}
    {{ return(fabricscd_append_sql(target, source, dest_columns)) }}
  {%- endif -%}
  {%- set assignments = [] -%}
  {%- set included, excluded = config.get('merge_update_columns'), config.get('merge_exclude_columns') -%}
  {%- for name in get_merge_update_columns(included, excluded, dest_columns) -%}
    {%- do assignments.append(name ~ ' = DBT_INTERNAL_SOURCE.' ~ name) -%}
  {%- endfor -%}
{{ fabricscd_upsert_sql({
  'target': target,
  'source': source,
  'keys': keys,
  'columns': dest_columns,
  'assignments': assignments | join(',\n  '),
  'matched': fabricscd_all_of([fabricscd_same_key_sql(keys, dest_columns)] + predicates),
  'in_scope': ' and ' ~ fabricscd_all_of(predicates) if predicates else '',
  'delete_unmatched': config.get('delete_not_matched_by_source'),
}) }}
  {%- if config.get('delete_condition') %}
delete DBT_INTERNAL_DEST
from {{ target }} as DBT_INTERNAL_DEST
join {{ source }} as DBT_INTERNAL_SOURCE on {{ fabricscd_same_key_sql(keys, dest_columns) }}
where {{ dbt.scd_enclose(config.get('delete_condition')) }} {{ fabricscd_option_sql() }};
  {%- endif -%}
{%- endmacro %}


{% macro fabricscd_merge_sql(upsert) -%}
merge into {{ upsert.target }} as DBT_INTERNAL_DEST
using {{ upsert.source }} as DBT_INTERNAL_SOURCE
on {{ upsert.matched }}
{%- if upsert.assignments %}
when matched then update set
  {{ upsert.assignments }}
{%- endif %}
when not matched then insert ({{ fabricscd_quoted_names(upsert.columns) }})
  values (DBT_INTERNAL_SOURCE.{{ upsert.columns | map(attribute='quoted') | join(', DBT_INTERNAL_SOURCE.') }})
{%- if upsert.delete_unmatched %}
when not matched by source{{ upsert.in_scope }} then delete
{%- endif %} {{ fabricscd_option_sql() }};
{%- endmacro %}


{# What MERGE does. New rows are set aside first, since the update may change what matches. #}
{% macro fabricscd_merge_in_steps_sql(upsert) -%}
  {%- set target, source = upsert.target ~ ' as DBT_INTERNAL_DEST', upsert.source ~ ' as DBT_INTERNAL_SOURCE' -%}
  {%- set new_rows = make_temp_relation(upsert.source, '_n') -%}
if exists (
  select 1 from {{ source }}
  where exists (select 1 from {{ target }} where {{ upsert.matched }})
  group by {{ upsert['keys'] | join(', ') }}
  having count(*) > 1
) throw 50000, 'Several new rows have the unique_key of one existing row.', 1;
select * into {{ new_rows }} from {{ source }}
where not exists (select 1 from {{ target }} where {{ upsert.matched }});
{%- if upsert.delete_unmatched %}
delete DBT_INTERNAL_DEST from {{ target }}
where not exists (select 1 from {{ source }} where {{ upsert.matched }}){{ upsert.in_scope }};
{%- endif %}
{%- if upsert.assignments %}
update DBT_INTERNAL_DEST set
  {{ upsert.assignments }}
from {{ target }}
join {{ source }} on {{ upsert.matched }};
{%- endif %}
{{ fabricscd_append_sql(upsert.target, new_rows, upsert.columns) }}
drop table {{ new_rows }};
{%- endmacro %}
