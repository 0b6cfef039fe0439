{# As in dbt, a column keeps its type until a full refresh, but only while that holds every value. #}
{% macro fabricscd_build_seed(run) %}
  {% set relation, existing = run.relation, run.existing %}
  {% if existing and not existing.is_table %}
    {% do exceptions.raise_compiler_error("Cannot seed to '" ~ existing.render() ~ "', it is a " ~ existing.type) %}
  {% endif %}
  {% set stored, columns = adapter.get_columns_in_relation(existing) if existing else [], [] %}
  {% set seed = adapter.read_seed(model, [] if should_full_refresh() else stored) %}
  {% do store_result('agate_table', response='OK', agate_table=seed.as_table()) %}
  {% for column in seed.columns %}
    {% do columns.append(api.Column(column.name, column.data_type)) %}
  {% endfor %}
  {% do fabricscd_spare_history(existing, stored, columns) %}

  {% if seed.matches(stored) and fabricscd_is_clustered_as_configured(stored) %}
    {% set rest = fabricscd_load_seed(seed, relation, fabricscd_empty_seed_sql(relation), in_transaction=true) %}
    {% do fabricscd_publish(run, [rest]) %}
  {% else %}
    {% set protection = fabricscd_protection_statements(existing, relation, stored, columns) %}
    {% set staging = fabricscd_staging_table(run) %}
    {% set rest = fabricscd_load_seed(seed, staging, fabricscd_create_seed_table_sql(seed, staging)) %}
    {% do fabricscd_publish(run, [fabricscd_swap_sql(staging, relation, existing)] + protection, prepare=rest) %}
  {% endif %}

  {# Loading a result lets it be stored again. #}
  {% do load_result('main') %}
  {% set code = 'CREATE' if should_full_refresh() else 'INSERT' %}
  {% do store_result('main', adapter.node_response(code ~ ' ' ~ seed.row_count, code, seed.row_count)) %}
{% endmacro %}


{% macro fabricscd_is_clustered_as_configured(columns) %}
  {% set clustered = columns | selectattr('cluster_position') | sort(attribute='cluster_position') %}
  {% set stored, wanted = clustered | map(attribute='name') | list, dbt.scd_as_list(config.get('cluster_by')) %}
  {{ return(dbt.scd_cluster_by_sql(stored, true) == dbt.scd_cluster_by_sql(wanted, adapter.is_fabric())) }}
{% endmacro %}


{# DELETE blocks no reader on Fabric, but passes over the rows that a security policy hides. #}
{% macro fabricscd_empty_seed_sql(relation) -%}
  {%- if not adapter.is_babelfish() -%}
declare @policies int = (select count(*) from {{ fabricscd_policies_on_sql(relation) }});
if @policies > 0 truncate table {{ fabricscd_local(relation) }};
else {% endif %}delete from {{ fabricscd_local(relation) }} {{ fabricscd_option_sql() }};
{%- endmacro %}


{% macro fabricscd_create_seed_table_sql(seed, relation) -%}
create table {{ relation.render() }} (
  {%- for column in seed.columns %}
  {{ column.sql_name }} {{ column.data_type }}{{ ',' if not loop.last }}
  {%- endfor %}
){{ dbt.scd_cluster_by_sql(dbt.scd_as_list(config.get('cluster_by')), adapter.is_fabric()) }};
{%- endmacro %}


{#
  Runs `first` and then the seed's inserts, except for the last, which is returned so that it can
  share a round trip with the commit. For a small seed that is everything.
#}
{% macro fabricscd_load_seed(seed, relation, first, in_transaction=false) %}
  {% for insert in seed.inserts(relation.render(), fabricscd_option_sql()) %}
    {% set statements = first ~ '\n' ~ insert if loop.first else insert %}
    {% if loop.last %}
      {{ return(statements) }}
    {% endif %}
    {% set batch = fabricscd_guarded_sql(relation, statements) %}
    {% do adapter.add_query(batch, auto_begin=in_transaction, abridge_sql_log=true) %}
  {% endfor %}
  {{ return(first) }}
{% endmacro %}


{% macro fabricscd__get_binding_char() %}
  {{ return('?') }}
{% endmacro %}
