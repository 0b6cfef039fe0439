{# Users' names and text on their way into SQL and messages. #}

{% macro scd_quote(name) %}
  {{ return('"' ~ name.replace('"', '""') ~ '"') }}
{% endmacro %}


{% macro scd_literal(text) %}
  {{ return("N'" ~ (text | string).replace("'", "''") ~ "'") }}
{% endmacro %}


{# Runs `sql` as a batch of its own. #}
{% macro scd_exec_sql(sql) %}
  {{ return('exec(' ~ (dbt if dbt.scd_quote else fabricscd).scd_long_literal(sql) ~ ')') }}
{% endmacro %}


{# A literal loses a backslash that ends a line, together with the line break, so the text is split there. #}
{% macro scd_long_literal(text) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {{ return(modules.re.sub('(?<=\\\\)(?=[\r\n])', "' + N'", scd.scd_literal(text))) }}
{% endmacro %}


{# A user's SQL expression, safe to embed even if it ends in a line comment. #}
{% macro scd_enclose(expression) %}
  {{ return('(' ~ expression | trim ~ ('\n)' if '--' in expression else ')')) }}
{% endmacro %}


{# A config that takes one name or several. #}
{% macro scd_as_list(value) %}
  {{ return([] if not value else [value] if value is string else value | list) }}
{% endmacro %}


{# "1 key", "2,000 keys". #}
{% macro scd_count(number, noun) %}
  {{ return((dbt if dbt.scd_quote else fabricscd).scd_number(number) ~ ' ' ~ noun ~ ('' if number == 1 else 's')) }}
{% endmacro %}


{# "2,000". #}
{% macro scd_number(number) %}
  {{ return(number | string | reverse | batch(3) | map('join') | join(',') | reverse) }}
{% endmacro %}


{#
  Stops the node. Older adapters would leave the hooks' transaction open, so it is undone first.
  Under a compilation error, dbt would list each macro on the way here.
#}
{% macro scd_refuse(message, compiling=false) %}
  {% if execute and adapter.type() != 'fabricscd' %}
    {% do run_query('if @@trancount > 0 rollback transaction;') %}
  {% endif %}
  {% set raise = exceptions.raise_compiler_error if compiling or not execute else exceptions.raise_database_error %}
  {% do raise(message) %}
{% endmacro %}


{# The same for a mistake in the config, which dbt is not to call a database error. #}
{% macro scd_refuse_config(message) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% do scd.scd_refuse(message, true) %}
{% endmacro %}


{% macro scd_named_sql(value, name) %}
  {{ return(value if value == name else value ~ ' as ' ~ name) }}
{% endmacro %}


{# Each of `statements` as a batch of its own, which sees the tables and columns that those before it have made. #}
{% macro scd_each_exec_sql(statements) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set batches = [] %}
  {% for statement in statements | select %}
    {% do batches.append(scd.scd_exec_sql(statement) ~ ';') %}
  {% endfor %}
  {{ return(batches) }}
{% endmacro %}
