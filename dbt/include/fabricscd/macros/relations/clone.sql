{% macro fabricscd__create_or_replace_clone(this_relation, defer_relation) -%}
{{ fabricscd_use(this_relation.database) }}
{{ fabricscd_drop_sql(this_relation) }}
create table {{ fabricscd_local(this_relation) }} as clone of {{ fabricscd_local(defer_relation) }};
{%- endmacro %}


{% macro fabricscd_build_clone(run) %}
  {% set way = fabricscd_make_way(run, adapter.get_columns_in_relation(defer_relation) if run.existing else none) %}
  {% set clone = fabricscd_terminated(create_or_replace_clone(run.relation, defer_relation)) %}
  {% set journal = dbt.scd_clone_journal_sql(dbt.scd_relation_names(run.relation),
    dbt.scd_relation_names(defer_relation))
    if model.resource_type == 'snapshot' else [] %}
  {% do fabricscd_publish(run, way.before + [clone] + journal + way.after) %}
{% endmacro %}
