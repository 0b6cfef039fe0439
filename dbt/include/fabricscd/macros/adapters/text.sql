{# A name as a T-SQL literal. #}
{% macro fabricscd_literal(text) -%}
  N'{{ text | string | replace("'", "''") }}'
{%- endmacro %}


{#
  Runs `sql` as a batch of its own. A literal loses a backslash that ends a line, together with
  the line break, so the text is split there.
#}
{% macro fabricscd_exec(sql) -%}
  exec({{ modules.re.sub('(?<=\\\\)(?=[\r\n])', "' + N'", fabricscd_literal(sql)) }})
{%- endmacro %}


{# Views, renames and the catalog work on the current database only. #}
{% macro fabricscd_use(database) -%}
  use {{ adapter.quote(database or target.database) }};
{%- endmacro %}


{# dbt-fabric's name for the same, which projects call in their hooks. #}
{% macro get_use_database_sql(database) -%}
  {{ fabricscd_use(database.strip('"[]') if database else none) }}
{%- endmacro %}


{% macro fabricscd_quoted_names(columns) -%}
  {{ columns | map(attribute='quoted') | join(', ') }}
{%- endmacro %}


{# A config that takes one name or several. #}
{% macro fabricscd_as_list(value) %}
  {{ return([] if not value else [value] if value is string else value | list) }}
{% endmacro %}
