{# The snapshots that an operation is about: the one that is named, those in a list, or all. #}
{% macro scd_history_specs(names) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% do scd.scd_require_dbt_1() %}
  {% do scd.scd_check_var_names() %}
  {% set nodes, specs = scd.scd_history_nodes() | sort(attribute='name'), {} %}
  {% do scd.scd_refuse('The project has no snapshots.') if not nodes %}
  {% for name in ([none] if names is none else scd.scd_names_argument('snapshot', names)) %}
    {% for node in nodes if name in (none, node.name, node.package_name ~ '.' ~ node.name) %}
      {% do specs.update({node.unique_id: dict(scd.scd_spec(node), node=node)}) %}
    {% else %}
      {% do scd.scd_refuse(
        'There is no snapshot `' ~ name ~ '`. The snapshots are ' ~ nodes | map(attribute='name') | join(', ') ~ '.'
      ) %}
    {% endfor %}
  {% endfor %}
  {{ return(specs.values() | list or scd.scd_refuse('`snapshot` is an empty list. Name some snapshots.')) }}
{% endmacro %}


{# The same for an operation that takes several, but never all unless they are named. #}
{% macro scd_named_specs(names) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set specs = {} %}
  {% for name in (scd.scd_names_argument('snapshot', names) if names else [none]) %}
    {% set spec = scd.scd_history_spec(name) %}
    {% do specs.update({spec.table: spec}) %}
  {% endfor %}
  {{ return(specs.values() | list) }}
{% endmacro %}


{% macro scd_history_spec(name) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set specs = scd.scd_history_specs(name) if name else [] %}
  {% if specs | length != 1 %}
    {% do scd.scd_refuse(
      "Name one snapshot: --args '{snapshot: name}', or `package.name` if packages share the name."
    ) %}
  {% endif %}
  {{ return(specs[0]) }}
{% endmacro %}


{# The names of a table. Each part defaults to the snapshot's own. #}
{% macro scd_names_at(spec, table=none, schema=none, database=none) %}
  {{ return((dbt if dbt.scd_quote else fabricscd).scd_table_names(
    (database or spec.database) | string, (schema or spec.schema) | string, (table or spec.identifier) | string
  )) }}
{% endmacro %}


{# The history in the snapshot's table, or in a like one at another place. It must exist. #}
{% macro scd_history_at(spec, table=none, schema=none, database=none) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set history = scd.scd_history_of(dict(spec, **scd.scd_names_at(spec, table, schema, database))) %}
  {% if not history.probe.exists %}
    {% do scd.scd_refuse('There is no table ' ~ history.label ~ ' in ' ~ history.database ~ '.') %}
  {% endif %}
  {{ return(history) }}
{% endmacro %}


{# The text "false" must not pass for true, and write. #}
{% macro scd_history_check_flag(name, value) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% if value is not boolean %}
    {% do scd.scd_refuse('`' ~ name ~ '` must be true or false, without quotes, not `' ~ value ~ '`.') %}
  {% endif %}
{% endmacro %}


{# Whether an operation is to write. The var `scd_dry_run` outranks `apply`. #}
{% macro scd_applies(apply) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% do scd.scd_history_check_flag('apply', apply) %}
  {{ return(apply and not scd.scd_flag_var('scd_dry_run')) }}
{% endmacro %}


{% macro scd_history_check_limit(limit) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% if limit is not integer or not 1 <= limit <= 10000 %}
    {% do scd.scd_refuse('`limit` must be a whole number from 1 to 10000, not `' ~ limit ~ '`.') %}
  {% endif %}
{% endmacro %}


{# An argument that takes one name or a list of them, as a list. #}
{% macro scd_names_argument(argument, value) %}
  {% set names = [value] if value is string else value %}
  {% if names is mapping or names is not iterable or names | reject('string') | list or '' in names %}
    {% do (dbt if dbt.scd_quote else fabricscd).scd_refuse(
      '`' ~ argument ~ '` must be a name or a list of names, each in quotes if it looks like a number.'
    ) %}
  {% endif %}
  {{ return(names | list) }}
{% endmacro %}


{# Whether the key is, or is computed from, this column. #}
{% macro scd_is_in_key(history, column) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% for part in history.key if scd.scd_uses_column(part.sql, column) %}
    {{ return(true) }}
  {% endfor %}
  {{ return(false) }}
{% endmacro %}


{# One value for each part of the key, from a single value, a list in the key's order or a mapping. #}
{% macro scd_key_argument(history, key, argument='key') %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set values = [] if key is mapping else [key] if key is string or key is not iterable else key %}
  {% set is_named = key is mapping and key | length == history.key | length %}
  {% for part, given in zip(history.key, history.unique_key) if is_named %}
    {% for name, value in key.items() if name | lower in (part.name | lower, given | lower) %}
      {% do values.append(value) %}
    {% endfor %}
  {% endfor %}
  {% set nested = values | reject('string') | select('iterable') | list %}
  {% if values | length != history.key | length or nested %}
    {% do scd.scd_refuse(
      '`' ~ argument ~ '` needs a value for each part of the ' ~ argument ~ ' of `' ~ history.name ~ '`: '
      ~ history.key | map(attribute='name') | join(', ') ~ '.'
    ) %}
  {% endif %}
  {{ return(values) }}
{% endmacro %}


{# True for the rows of one key. `texts` holds SQL for each part's value as text, or none for NULL. #}
{% macro scd_is_key_sql(parts, texts) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set tests = [] %}
  {% for part, text in zip(parts, texts) %}
    {% if text is none %}
      {% do tests.append(part.sql ~ ' is null') %}
    {% elif part.type.family == 'binary' %}
      {% do tests.append(scd.scd_as_text_sql(part.sql, part.type) ~ ' = replace(upper(' ~ text ~ "), '0X', '')") %}
    {% elif part.type.family == 'text' %}
      {% do tests.append(part.sql ~ ' = ' ~ text) %}
    {% else %}
      {% do tests.append(part.sql ~ ' = try_cast(' ~ text ~ ' as ' ~ part.type.sql ~ ')') %}
    {% endif %}
  {% endfor %}
  {{ return(tests | join(' and ')) }}
{% endmacro %}


{# Such `texts` for values that may stand in the SQL. #}
{% macro scd_literals(values) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set texts = [] %}
  {% for value in values %}
    {% do texts.append(none if value is none else scd.scd_literal(value | int if value is boolean else value)) %}
  {% endfor %}
  {{ return(texts) }}
{% endmacro %}


{# YAML reads 0123 as the number 83, and no as false, which would be another value. #}
{% macro scd_check_given_value(argument, column, value) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% if value is none %}
  {% elif column.type.family in ('text', 'binary') and value is not string %}
    {% do scd.scd_refuse(
      '`' ~ argument ~ '` must be in quotes, since `' ~ column.name ~ '` is ' ~ column.type.sql ~ '.'
    ) %}
  {% elif column.type.family != 'text' and not value | string | trim %}
    {% do scd.scd_refuse('`' ~ argument ~ '` is empty, but `' ~ column.name ~ '` is ' ~ column.type.sql ~ '.') %}
  {% endif %}
{% endmacro %}
