{# Finding a column in a table from before or after it was renamed. #}

{# The one of `columns` that the setting `renamed` will give this name, or none. #}
{% macro scd_find_renamed(name, renamed, columns) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% for old, new in renamed.items() if scd.scd_unquote_name(new) | lower == scd.scd_unquote_name(name) | lower %}
    {{ return(scd.scd_find_column(old, columns)) }}
  {% endfor %}
  {{ return(none) }}
{% endmacro %}


{# The one of `columns` that has this name, or has it before or after the setting `renamed`. None if none does. #}
{% macro scd_find_alias(spec, name, columns) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set renamed = spec.settings.renamed %}
  {{ return(
    scd.scd_find_column(name, columns) or scd.scd_find_renamed(name, renamed, columns)
    or scd.scd_find_renamed(name, dict(zip(renamed.values(), renamed.keys())), columns)
  ) }}
{% endmacro %}


{#
  The columns `others` of a backup or a journal, by the names of `columns`. A rename goes first, since the old name may
  be in use again. A meta column may have had dbt's name before it got its own.
#}
{% macro scd_pair_aliases(spec, columns, others) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set renames, pairs = spec.settings.renamed.items() | list, {} %}
  {% for role, name in spec.meta_names.items() if name != 'dbt_' ~ role %}
    {% do renames.append(('dbt_' ~ role, name)) %}
  {% endfor %}
  {% for old, new in renames %}
    {% for renamed, former in [(columns, others), (others, columns)] if not scd.scd_find_column(new, former) %}
      {% set after, before = scd.scd_find_column(new, renamed), scd.scd_find_column(old, former) %}
      {% if after and before %}
        {% do pairs.update({after.name: before} if renamed is sameas columns else {before.name: after}) %}
      {% endif %}
    {% endfor %}
  {% endfor %}
  {% set unpaired = others | reject('in', pairs.values() | list) | list %}
  {{ return(dict(scd.scd_pair_columns(columns | rejectattr('name', 'in', pairs) | list, unpaired), **pairs)) }}
{% endmacro %}
