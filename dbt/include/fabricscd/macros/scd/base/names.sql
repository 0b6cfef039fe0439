{# The one of `columns` that a bare or quoted name means. None if there is none, as for an expression. #}
{% macro scd_find_column(name, columns) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set spellings = [name, name | trim, scd.scd_unquote_name(name | trim)] %}
  {% for spelling in spellings %}
    {% for column in columns | selectattr('name', 'eq', spelling) %}
      {{ return(column) }}
    {% endfor %}
  {% endfor %}
  {% set folded, alike = spellings | map('lower') | list, [] %}
  {% for column in columns if column.name | lower in folded %}
    {% do alike.append(column) %}
  {% endfor %}
  {% if alike | length > 1 %}
    {% do scd.scd_refuse_config(
      '`' ~ name ~ '` could mean ' ~ alike | map(attribute='quoted') | join(' or ') ~ '. Spell it exactly.'
    ) %}
  {% endif %}
  {{ return(alike[0] if alike else none) }}
{% endmacro %}


{# The columns that a setting lists, each once. #}
{% macro scd_listed_columns(setting, names, columns) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set found = {} %}
  {% for name in names %}
    {% set column = scd.scd_find_column(name | string, columns)
      or scd.scd_refuse_unknown_column(setting, name, columns) %}
    {% do found.update({column.name: column}) %}
  {% endfor %}
  {{ return(found.values() | list) }}
{% endmacro %}


{# A column, or none for an expression. Text that can only be a name must name a column. #}
{% macro scd_column_or_expression(setting, text, columns) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set column = scd.scd_find_column(text, columns) %}
  {% if column %}
    {{ return(column) }}
  {% elif text.count("'") is odd and not modules.re.search('[("\\[]|--', text) %}
    {% do scd.scd_refuse_unknown_column(setting, text, columns) %}
  {% endif %}
  {% set mask, name = scd.scd_mask_sql(text) | trim, scd.scd_name_pattern() %}
  {% if modules.re.fullmatch(name ~ '(\\s*,\\s*' ~ name ~ ')+', mask) %}
    {% do scd.scd_refuse_config(
      '`' ~ setting ~ '` holds several names in one text: `' ~ text ~ '`. Write them as a list: [' ~ text ~ '].'
    ) %}
  {% elif modules.re.fullmatch(name ~ '( ' ~ name ~ ')?', mask) and mask != 'current_timestamp' %}
    {% do scd.scd_refuse_unknown_column(setting, text, columns) %}
  {% endif %}
  {{ return(none) }}
{% endmacro %}


{# Whether an expression names the column. Text in a string does not, nor does a function or a type of that name. #}
{% macro scd_uses_column(expression, column) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set name = '(?<![\\w@#$])(as\\s+)?(' ~ scd.scd_name_pattern() ~ ")(\\s*\\(|')?" %}
  {% for found in modules.re.finditer("'_*'|" ~ name, scd.scd_mask_sql(expression))
      if found[2] and not (found[1] or found[3]) %}
    {% if scd.scd_unquote_name(expression[found.start(2):found.end(2)]) | lower == column.name | lower %}
      {{ return(true) }}
    {% endif %}
  {% endfor %}
  {{ return(false) }}
{% endmacro %}


{% macro scd_refuse_unknown_column(setting, name, columns) %}
  {% do (dbt if dbt.scd_quote else fabricscd).scd_refuse_config(
    '`' ~ setting ~ '` names `' ~ name ~ '`, but the query has no such column. Select it, or name one of: '
    ~ columns[:40] | map(attribute='name') | join(', ') ~ (', ...' if columns | length > 40 else '.')
  ) %}
{% endmacro %}


{# Stored columns by source name: the same name, or else the only one that differs in case alone. #}
{% macro scd_pair_columns(described, stored_columns) %}
  {% set names, pairs = described | map(attribute='name') | list, {} %}
  {% set folded_names = names | map('lower') | list %}
  {% set folded_stored = stored_columns | map(attribute='name') | map('lower') | list %}
  {% for stored in stored_columns %}
    {% set folded = folded_stored[loop.index0] %}
    {% if stored.name in names %}
      {% do pairs.update({stored.name: stored}) %}
    {% elif folded_names.count(folded) == 1 and folded_stored.count(folded) == 1 %}
      {% do pairs.update({names[folded_names.index(folded)]: stored}) %}
    {% endif %}
  {% endfor %}
  {{ return(pairs) }}
{% endmacro %}


{# Whether a setting, which may be a name, an expression or a list of them, has a use for the column. #}
{% macro scd_names_column(setting, column) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% for text in scd.scd_as_list(setting) | map('string')
    if scd.scd_find_column(text, [column]) or scd.scd_uses_column(text, column) %}
    {{ return(true) }}
  {% endfor %}
  {{ return(false) }}
{% endmacro %}
