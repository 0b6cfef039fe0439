{# NULL hashes as empty text, so that keys stay what they were on dbt-fabric. #}
{% macro fabricscd__hash(field) -%}
  lower(convert(varchar(50), hashbytes('MD5', coalesce(cast({{ field }} as varchar(max)), '')), 2))
{%- endmacro %}


{# T-SQL's CONCAT takes 2 to 254 arguments. #}
{% macro fabricscd__concat(fields) -%}
  {%- set parts = namespace(sql=fields[0]) -%}
  {%- for group in fields[1:] | batch(253) -%}
    {%- set parts.sql = 'concat(' ~ parts.sql ~ ', ' ~ group | join(', ') ~ ')' -%}
  {%- endfor -%}
  {{ parts.sql }}
{%- endmacro %}


{# LEN alone leaves out trailing spaces. #}
{% macro fabricscd__length(expression) -%}
  len(replace({{ expression }}, ' ', '_'))
{%- endmacro %}


{% macro fabricscd__position(substring_text, string_text) -%}
  charindex({{ substring_text }}, {{ string_text }})
{%- endmacro %}


{% macro fabricscd__safe_cast(field, type) -%}
  try_cast({{ field }} as {{ type }})
{%- endmacro %}


{% macro fabricscd__any_value(expression) -%}
  min({{ expression }})
{%- endmacro %}
