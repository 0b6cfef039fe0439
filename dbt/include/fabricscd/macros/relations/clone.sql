{% macro fabricscd__create_or_replace_clone(this_relation, defer_relation) -%}
  {%- set statements -%}
{{ fabricscd_drop_sql(this_relation) }}
create table {{ this_relation.include(database=false).render() }} {# -#}
as clone of {{ defer_relation.include(database=false).render() }};
  {%- endset -%}
  {{ fabricscd_guarded_sql(this_relation, statements) }}
{%- endmacro %}
