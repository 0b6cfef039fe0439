{# What the table needs before it can take this run's rows. #}
{% macro scd_plan_alterations(plan) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set columns = scd.scd_altered_columns(plan) if plan.probe.exists else [] %}
  {{ return(scd.scd_alterations(columns, plan.may_alter_columns)) }}
{% endmacro %}


{# The columns that the table has after the run, as `scd_alterations` takes them. #}
{% macro scd_altered_columns(plan) %}
  {% set columns = plan.columns | list %}
  {% for role, column in plan.meta.items() %}
    {% do columns.append(dict(column, nullable=role == 'valid_to' and not plan.probe.sentinel)) %}
  {% endfor %}
  {% for stored in plan.dropped %}
    {% do columns.append(dict(stored, stored=stored, target=stored.quoted, nullable=true)) %}
  {% endfor %}
  {{ return(columns) }}
{% endmacro %}


{# The history once its columns are altered. #}
{% macro scd_altered_history(plan) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set altered, meta, key = {}, {}, [] %}
  {% for column in scd.scd_altered_columns(plan) %}
    {% do altered.update({column.target: {
      'name': scd.scd_unquote_name(column.target), 'quoted': column.target, 'type': column.type,
      'nullable': column.nullable or not column.stored or column.stored.nullable,
    }}) %}
  {% endfor %}
  {% for role, column in plan.meta.items() %}
    {% do meta.update({role: altered[column.target]}) %}
  {% endfor %}
  {% for part in plan.key %}
    {% do key.append({'sql': part.expression or part.target, 'type': part.type, 'alias': 'scd__key' ~ loop.index}) %}
  {% endfor %}
  {% set columns = altered.values() | list %}
  {% set data = columns | reject('in', meta.values() | list) | list %}
  {{ return(dict(plan.history, columns=columns, meta=meta, key=key, data=data, rows=plan.history.local)) }}
{% endmacro %}
