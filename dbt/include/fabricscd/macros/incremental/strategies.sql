{% macro fabricscd__get_incremental_default_sql(arg_dict) %}
  {{ return(get_incremental_merge_sql(arg_dict)) }}
{% endmacro %}


{% macro fabricscd__get_incremental_append_sql(arg_dict) %}
  {{ return(fabricscd_append_sql(arg_dict.target_relation, arg_dict.temp_relation, arg_dict.dest_columns)) }}
{% endmacro %}


{% macro fabricscd_append_sql(target, source, columns, where=none) -%}
insert into {{ target }} ({{ fabricscd_quoted_names(columns) }})
select {{ fabricscd_quoted_names(columns) }} from {{ source }}
{%- if where %}
where {{ where }}
{%- endif %} {{ fabricscd_option_sql() }};
{%- endmacro %}


{% macro fabricscd__get_delete_insert_merge_sql(
  target, source, unique_key, dest_columns, incremental_predicates=none
) -%}
  {%- set keys, predicates = dbt.scd_as_list(unique_key), dbt.scd_as_list(incremental_predicates) -%}
  {%- if keys -%}
    {%- if keys | length == 1 and not adapter.behavior.enable_truthy_nulls_equals_macro.no_warn -%}
      {#- In this form the key may be an expression. -#}
      {%- set staged = keys[0] ~ ' in (select ' ~ keys[0] ~ ' from ' ~ source ~ ')' -%}
-- Fails if the new rows lack a column of the key, which the subquery below would take from the old row.
select {{ keys[0] }} as unique_key from {{ source }} where 1 = 0 {{ fabricscd_option_sql() }};
{% else -%}
      {%- set same_key = fabricscd_same_key_sql(keys, dest_columns, fabricscd_alias_in(predicates) or target) -%}
      {%- set staged = 'exists (select 1 from ' ~ source ~ ' as DBT_INTERNAL_SOURCE where ' ~ same_key ~ ')' -%}
    {%- endif -%}
{{ fabricscd_delete_sql(target, [staged] + predicates) }}
  {%- endif %}
{{ fabricscd_append_sql(target, source, dest_columns) }}
{%- endmacro %}


{% macro fabricscd_delete_sql(target, conditions) -%}
  {%- set alias = fabricscd_alias_in(conditions) -%}
delete {% if alias %}{{ alias }} from {{ target }} as {{ alias }}{% else %}from {{ target }}{% endif %}
where {{ fabricscd_all_of(conditions) }} {{ fabricscd_option_sql() }};
{%- endmacro %}


{# The alias by which predicates name the target. Without one, they may use its full name. #}
{% macro fabricscd_alias_in(predicates) %}
  {% set found = modules.re.search('(?i)\\bDBT_INTERNAL_(DEST|TARGET)\\b', predicates | join(' ')) %}
  {{ return(found.group() if found else none) }}
{% endmacro %}


{# Under dbt's flag NULL matches NULL. dbt's own test for that is a CASE, on which no join can hash. #}
{% macro fabricscd_same_key_sql(keys, columns, target='DBT_INTERNAL_DEST') %}
  {% set tests = [] %}
  {% for key in keys %}
    {% set new, old = 'DBT_INTERNAL_SOURCE.' ~ key, target ~ '.' ~ key %}
    {% set column = adapter.behavior.enable_truthy_nulls_equals_macro.no_warn and dbt.scd_find_column(key, columns) %}
    {% do tests.append(dbt.scd_matches_sql(new, old, fabricscd_type_of(column)) if column
      else equals(new, old) | trim) %}
  {% endfor %}
  {{ return(tests | join(' and ')) }}
{% endmacro %}


{% macro fabricscd_all_of(conditions) -%}
  ({{ conditions | join(')\n  and (') }})
{%- endmacro %}
