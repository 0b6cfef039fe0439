{# The key's parts, and `updated_at` or none. Finding the types of expressions takes a round trip. #}
{% macro scd_plan_key_and_time(history, query, columns, log) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set parts, text = scd.scd_plan_key(history, columns), history.updated_at %}
  {% set column = text and scd.scd_column_or_expression('updated_at', text, columns) %}
  {% set computed = parts | selectattr('expression') | list %}
  {% set described = scd.scd_describe_expressions(
    history, query, columns, computed, scd.scd_enclose(text) if text and not column else none, log
  ) %}
  {% set key = [] %}
  {% for part in parts %}
    {% set found = part.expression and described[computed.index(part)] %}
    {% set type = found and scd.scd_storable_type(history.probe, found.type) %}
    {% do key.append(part if not found else dict(
      part, type=type, nullable=found.nullable, expression=scd.scd_convert_sql(part.expression, found.type, type)
    )) %}
  {% endfor %}
  {% if not text %}
    {{ return((key, none)) }}
  {% endif %}
  {{ return((key, scd.scd_plan_time(text, column, column.source_type if column else described[-1].type, columns))) }}
{% endmacro %}


{# Each part is a column, or an expression with an alias of its own. #}
{% macro scd_plan_key(history, columns) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set parts = {} %}
  {% for text in history.unique_key | map('string') %}
    {% set column = scd.scd_column_or_expression('unique_key', text, columns) %}
    {% for used in columns | rejectattr('stored')
        if history.probe.exists and (used is sameas column if column else scd.scd_uses_column(text, used)) %}
      {% do scd.scd_refuse(
        'The key column `' ~ used.name ~ '` is not in ' ~ history.label ~ ', so no stored version could be matched. '
        ~ 'If it had another name, say so with `renamed` under `meta.scd`. Else add it to the table and fill it in.'
      ) %}
    {% endfor %}
    {% set part = column or {'name': text, 'expression': scd.scd_enclose(text), 'alias': 'scd__key_' ~ loop.index} %}
    {% do parts.update({part.name: part}) %}
  {% endfor %}
  {{ return(parts.values() | list or scd.scd_refuse_config('A snapshot needs a `unique_key`.')) }}
{% endmacro %}


{# The key's expressions see the columns in the history's types, and that of `updated_at` sees the query's own. #}
{% macro scd_describe_expressions(history, query, columns, parts, time, log) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% if not (parts or time) %}
    {{ return([]) }}
  {% endif %}
  {% set inner, outer = [time ~ ' as scd__given'] if time else [], [] %}
  {% for column in columns %}
    {% do inner.append(column.read ~ ' as ' ~ column.alias) %}
  {% endfor %}
  {% for part in parts %}
    {% do outer.append(part.expression ~ ' as ' ~ part.alias) %}
  {% endfor %}
  {% set ctes = scd.scd_parts_as_cte(query, 'scd__query')
    ~ ',\nscd__typed as (select ' ~ inner | join(', ') ~ ' from scd__query as source_data)' %}
  {% set wanted = (outer + (['scd__given'] if time else [])) | join(', ') %}
  {{ return(scd.scd_describe(history, history.probe, ctes, wanted, 'scd__typed', log)) }}
{% endmacro %}


{#
  `updated_at`:

    column      the column, unless it is an expression
    expression  its SQL over the query's columns, of the type `type`
    inputs      the columns from which a stored version's own `updated_at` can be worked out, if it can
    is_new      whether the history lacks one of them
    rounding    in microseconds, how far a stored time may lie from the source's only because their types differ
#}
{% macro scd_plan_time(text, column, type, columns) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set inputs, unfit = [column] if column else [], [] %}
  {% for each in columns if not column and scd.scd_uses_column(text, each) %}
    {% do inputs.append(each) %}
    {% do unfit.append(each) if each.alias != each.quoted or each.type.family != each.source_type.family
      or each.type.name != each.source_type.name == 'datetimeoffset' %}
  {% endfor %}
  {% set units = [scd.scd_time_unit(type), scd.scd_time_unit(column.stored.type)]
    if column and column.stored and type.family == 'moment' else [1, 1] %}
  {{ return({
    'column': column or none, 'expression': column.quoted if column else scd.scd_enclose(text), 'type': type,
    'inputs': [] if unfit else inputs, 'is_new': inputs | rejectattr('stored') | list | length > 0,
    'rounding': units | max if units[0] != units[1] and not (type.name == 'datetime' and units[1] == 1) else 0,
  }) }}
{% endmacro %}


{# The step between two values of a date or time type, in microseconds. #}
{% macro scd_time_unit(type) %}
  {% set units = {'date': 86400000000, 'smalldatetime': 60000000, 'datetime': 3334} %}
  {{ return(units.get(type.name) or 10 ** ([6 - type.scale, 0] | max)) }}
{% endmacro %}
