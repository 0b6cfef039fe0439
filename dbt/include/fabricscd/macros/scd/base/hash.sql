{#
  32 hex characters that differ whenever the values of `parts` do, each {sql, type}. Values of any length carry that
  length, so that neither a bar in one nor an empty one can pass for something else.
#}
{% macro scd_hash_sql(parts) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {{ return(scd.scd_md5_sql(scd.scd_hashed_text_sql(parts))) }}
{% endmacro %}


{% macro scd_hashed_text_sql(parts) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% if parts | length > 32 %}
    {% set hashes = [] %}
    {% for group in parts | batch(32) %}
      {% do hashes.append(scd.scd_hash_sql(group)) %}
    {% endfor %}
    {{ return(hashes | join('\n        + ')) }}
  {% endif %}
  {% set pieces, self_spelled = [], ('smallint', 'int', 'bigint', 'datetime2') %}
  {% for part in scd.scd_in_one_collation(parts) %}
    {% set has_length = part.type.family in ('text', 'binary') %}
    {% set length = 'cast(datalength(' ~ part.sql ~ ") as varchar(max)), ':', " if has_length else '' %}
    {% set text = part.sql if part.type.name in self_spelled else scd.scd_as_text_sql(part.sql, part.type) %}
    {% do pieces.append(length ~ text) %}
  {% endfor %}
  {# CONCAT spells those types as a cast does, takes NULL for empty text, and needs two arguments. #}
  {{ return('concat(' ~ pieces | join(", '|',\n            ") ~ (", '')" if parts | length == 1 else ')')) }}
{% endmacro %}


{#
  Texts of different collations cannot be joined into one. Within a code page, the collation changes no byte.
  A meta column that a run is adding has the default one, which is not named, and holds only ASCII.
#}
{% macro scd_in_one_collation(parts) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set collations = parts | selectattr('type.family', 'eq', 'text') | map(attribute='type.collation') | unique
    | list %}
  {% if collations | length < 2 %}
    {{ return(parts) }}
  {% endif %}
  {% set first, aligned = collations | select | first, [] %}
  {% for part in parts %}
    {% set fits = not part.type.collation or scd.scd_code_page(part.type.collation) == scd.scd_code_page(first) %}
    {% set text = (part.sql if fits else 'cast(' ~ part.sql ~ ' as nvarchar(max))') ~ ' collate ' ~ first %}
    {% do aligned.append(dict(part, sql=text) if part.type.family == 'text' else part) %}
  {% endfor %}
  {{ return(aligned) }}
{% endmacro %}


{% macro scd_md5_sql(text) -%}
convert(varchar(32), hashbytes('MD5', {{ text }}), 2)
{%- endmacro %}


{# The first bytes of the MD5 of `text`, as an `int` or a `bigint`. #}
{% macro scd_md5_number_sql(text, type) -%}
cast(cast(hashbytes('MD5', {{ text }}) as binary({{ {'int': 4, 'bigint': 8}[type] }})) as {{ type }})
{%- endmacro %}
