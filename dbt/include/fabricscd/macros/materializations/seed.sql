{% materialization seed, adapter='fabricscd' %}
  {% set relation = this.incorporate(type='table') %}
  {% set seed = adapter.read_seed(model) %}
  {% do store_result('agate_table', response='OK', agate_table=seed.as_table()) %}
  {% set existing = fabricscd_start() %}
  {% if existing and not existing.is_table %}
    {% do exceptions.raise_compiler_error("Cannot seed to '" ~ existing.render() ~ "', it is a " ~ existing.type) %}
  {% endif %}

  {% set keep_table = existing and not should_full_refresh() and fabricscd_seed_fits(seed, existing) %}
  {% if keep_table %}
    {% set rest = fabricscd_load_seed(seed, relation, 'delete from ' ~ relation.render() ~ ';', in_transaction=true) %}
    {% do fabricscd_publish(relation, rest) %}
  {% else %}
    {% set staging = fabricscd_staging_table(relation) %}
    {% set rest = fabricscd_load_seed(
      seed, staging, fabricscd_create_seed_table_sql(seed, staging), discard=fabricscd_drop_sql(staging)
    ) %}
    {% do fabricscd_publish(
      relation, fabricscd_swap_sql(staging, relation, existing), prepare=rest, discard=fabricscd_drop_sql(staging)
    ) %}
  {% endif %}

  {# Loading a result lets it be stored again. #}
  {% do load_result('main') %}
  {% set code = 'CREATE' if should_full_refresh() else 'INSERT' %}
  {% do store_raw_result('main', code ~ ' ' ~ seed.row_count, code, seed.row_count) %}
  {{ return(fabricscd_finish(relation, replaced=not keep_table)) }}
{% endmaterialization %}
