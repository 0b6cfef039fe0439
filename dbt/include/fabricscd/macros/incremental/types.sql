{#
  The type that each stored column needs for an increment. It stays where the new values convert to it exactly, and is
  otherwise widened. `pairs` holds each stored column with its new one.
#}

{# For each pair: the `old` and the `new` column, the `type`, and whether the column must become `nullable`. #}
{% macro fabricscd_fit_columns(relation, staging, pairs, mode) %}
  {% set types = fabricscd_synced_types(relation, pairs) if mode == 'sync_all_columns' else {} %}
  {% set questions, fits = {}, [] %}
  {% for old, new in pairs %}
    {% set stored = fabricscd_type_of(old) %}
    {% if old.name not in types and fabricscd_goes_by_values(old, new) %}
      {% do questions.update({('misfits', old.name): fabricscd_misfit_sql(new, stored)}) %}
      {% set overflows = new.quoted ~ ' is not null and try_cast(' ~ new.quoted ~ ' as ' ~ stored.sql ~ ') is null' %}
      {% do questions.update({('overflows', old.name): overflows}) if old.is_numeric() and new.is_numeric() %}
    {% endif %}
    {# Only a contract makes NOT NULL a rule. #}
    {% if new.is_nullable and not old.is_nullable and not fabricscd_has_contract() %}
      {% do questions.update({('nulls', old.name): new.quoted ~ ' is null'}) %}
    {% endif %}
  {% endfor %}

  {% set found = fabricscd_conditions_met(staging, questions) %}
  {% for old, new in pairs %}
    {% set is_kept = ('misfits', old.name) in questions and ('misfits', old.name) not in found %}
    {% set type = types.get(old.name) or is_kept and fabricscd_type_of(old)
      or ('overflows', old.name) in questions
      and fabricscd_compounding_type(relation, old, new, ('overflows', old.name) in found)
      or fabricscd_wider_type(relation, old, new) %}
    {% do fits.append({'old': old, 'new': new, 'type': type, 'nullable': ('nulls', old.name) in found}) %}
  {% endfor %}
  {{ return(fits) }}
{% endmacro %}


{# Lengths, and all that a contract says, go by the declared types. #}
{% macro fabricscd_goes_by_values(old, new) %}
  {% if old.data_type == new.data_type or fabricscd_has_contract() or fabricscd_differ_in_length(old, new) %}
    {{ return(false) }}
  {% endif %}
  {{ return(fabricscd_common_type(old, new) != fabricscd_type_of(old)) }}
{% endmacro %}


{% macro fabricscd_differ_in_length(old, new) %}
  {{ return(old.family == new.family and old.family in ('text', 'binary')) }}
{% endmacro %}


{# The model's own types, by name, for the columns whose stored values convert to them exactly and keep their order. #}
{% macro fabricscd_synced_types(relation, pairs) %}
  {% set types, questions = {}, {} %}
  {% for old, new in pairs if old.data_type != new.data_type and new.family not in ('text', 'binary')
      and fabricscd_conversion(old.quoted, fabricscd_type_of(old), fabricscd_type_of(new)).is_exact %}
    {% do types.update({old.name: fabricscd_type_of(new)}) %}
    {% do questions.update({old.name: fabricscd_misfit_sql(old, types[old.name])}) %}
  {% endfor %}
  {% for name in fabricscd_conditions_met(relation, questions) %}
    {% do types.pop(name) %}
  {% endfor %}
  {{ return(types) }}
{% endmacro %}


{# The stored type if it holds every value of the new one, or else the narrowest that holds both, or none. #}
{% macro fabricscd_common_type(old, new) %}
  {% set server = fabricscd_server() %}
  {% set stored = dbt.scd_storable_type(server, fabricscd_type_of(old)) %}
  {% set type = dbt.scd_common_type(stored, dbt.scd_storable_type(server, fabricscd_type_of(new))) %}
  {{ return(fabricscd_type_of(old) if type and type.id == stored.id else type) }}
{% endmacro %}


{# Numbers as text would be put in another order, so that a watermark skipped rows. Only a contract asks for that. #}
{% macro fabricscd_wider_type(relation, old, new) %}
  {% if (old.data_type, old.collation_name) == (new.data_type, new.collation_name) %}
    {{ return(fabricscd_type_of(old)) }}
  {% endif %}
  {% set type = fabricscd_common_type(old, new) %}
  {% if not type or type.family == 'text' and not (old.is_string() or fabricscd_has_contract()) %}
    {% do exceptions.raise_compiler_error(
      'The column `' ~ old.name ~ '` is ' ~ old.data_type ~ ' in ' ~ relation ~ ', which cannot hold all the new '
      ~ new.data_type ~ ' values as they are. Nothing was changed. Cast it to ' ~ old.data_type ~ ' in the model. '
      ~ 'Or cast it to one type in every branch of the model, and run with --full-refresh.'
    ) %}
  {% endif %}
  {{ return(type) }}
{% endmacro %}


{#
  A decimal that the model computes from its own stored column would gain digits with every widening. It keeps its
  scale, and gains whole digits if a value `overflows`. None for any other column.
#}
{% macro fabricscd_compounding_type(relation, old, new, overflows) %}
  {% set stored, given = fabricscd_type_of(old), fabricscd_type_of(new) %}
  {% if given.scale <= stored.scale or relation.render() not in sql %}
    {{ return(none) }}
  {% endif %}
  {# With few whole digits, so that the limit of 38 hides no growth. #}
  {% set again = fabricscd_describe_with(relation, {old.name: dbt.scd_type('decimal', given.scale, given.scale)}) %}
  {% if (dbt.scd_find_column(new.name, again).numeric_scale or 0) <= given.scale %}
    {{ return(none) }}
  {% endif %}
  {% do exceptions.warn(
    relation.identifier ~ ': `' ~ old.name ~ '` is computed from its own stored value, so it is rounded to '
    ~ dbt.scd_count(stored.scale, 'decimal place') ~ '. To choose how, round and cast it in the model.'
  ) %}
  {% set whole = [stored.size - stored.scale, given.size - given.scale + 1 if overflows else 0] | max %}
  {{ return(dbt.scd_type('decimal', [whole + stored.scale, 38] | min, stored.scale) if overflows else stored) }}
{% endmacro %}


{# The model's columns, if its table had these `types`. A CTE stands in for it, under its name if that is free. #}
{% macro fabricscd_describe_with(relation, types) %}
  {% set items = [] %}
  {% for column in adapter.get_columns_in_relation(relation) %}
    {% set value = 'cast(null as ' ~ types[column.name].sql ~ ')' if column.name in types else column.quoted %}
    {% do items.append(dbt.scd_named_sql(value, column.quoted)) %}
  {% endfor %}
  {% set is_taken = modules.re.search('(?i)\\b' ~ modules.re.escape(relation.identifier) ~ '\\W?\\s+as\\s*\\(', sql) %}
  {% set name = 'dbt_widened' if is_taken else adapter.quote(relation.identifier) %}
  {% set query = 'with ' ~ name ~ ' as (select ' ~ items | join(', ') ~ ' from ' ~ relation.render() ~ '),\n'
    ~ dbt.scd_query_as_cte(sql | replace(relation.render(), name), 'dbt_model')
    ~ '\nselect * from dbt_model where 1 = 0' %}
  {{ return(adapter.get_column_schema_from_query(query)) }}
{% endmacro %}
