{# Refuses a plan that the columns' types or number, or the time, rule out. #}
{% macro scd_validate_plan(plan) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set probe, time, settings = plan.probe, plan.time, plan.settings %}
  {% set width = plan.all_columns | length + plan.dropped | length %}
  {% set limit = 480 if settings.carry_forward else 1000 if scd.scd_wants_journal(plan.history) else 1024 %}
  {% if width > limit %}
    {% do scd.scd_refuse_config(
      'The snapshot would have ' ~ scd.scd_count(width, 'column') ~ ', with its meta columns and dropped ones, '
      ~ 'but the limit is ' ~ scd.scd_number(limit) ~ '. Select fewer.'
    ) %}
  {% endif %}

  {% for setting, type in [
    ('updated_at', time and time.type), ('extract_time', plan.extract and plan.extract.source_type)
  ] if type and type.family not in ('moment', 'time', 'text') %}
    {% do scd.scd_refuse_config(
      '`' ~ setting ~ '` is ' ~ type.sql ~ ', but must be a date, a time or ISO text. Convert it in the query.'
    ) %}
  {% endfor %}
  {% if settings.updated_at_timezone and time.type.name == 'datetimeoffset' %}
    {% do scd.scd_refuse_config(
      '`updated_at_timezone` cannot apply to a datetimeoffset, which has its own offset. Set it to `null`.'
    ) %}
  {% elif probe.sentinel and probe.sentinel <= probe.horizon %}
    {% do scd.scd_refuse_config(
      '`dbt_valid_to_current` is ' ~ probe.sentinel ~ ', which is not in the future by more than a day. '
      ~ scd.scd_expired_sentinel_advice(probe.sentinel if probe.exists else none)
    ) %}
  {% elif (settings.first_valid_from or '') > probe.clock %}
    {% do scd.scd_refuse_config(
      '`first_valid_from` is ' ~ settings.first_valid_from ~ ', which is in the future. Use a time such as 1900-01-01.'
    ) %}
  {% endif %}
  {% do scd.scd_validate_settings(plan) if settings.overwrite or plan.extract %}
  {% do scd.scd_validate_order(plan) %}
{% endmacro %}


{% macro scd_expired_sentinel_advice(former) %}
  {{ return('Set `dbt_valid_to_current` to a time such as 9999-12-31' ~ ('.' if not former else
    ', and run once with `--vars "{scd_former_sentinel: \'' ~ former ~ '\'}"`, which moves the open versions there.'
  )) }}
{% endmacro %}


{% macro scd_validate_settings(plan) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set expressions = plan.key | selectattr('expression') | map(attribute='expression') | join(' ') %}
  {% for column in plan.overwritten %}
    {% set in_key = column in plan.key or scd.scd_uses_column(expressions, column) %}
    {% for setting, is_tracked in [
      ('unique_key', in_key), ('check_cols', column in plan.checked), ('extract_time', column == plan.extract),
      ('updated_at', plan.strategy == 'timestamp' and column == plan.time.column),
    ] if is_tracked %}
      {% do scd.scd_refuse_config(
        '`overwrite` is for untracked columns, but `' ~ column.name ~ '` is also in `' ~ setting ~ '`. '
        ~ 'Take it out of one.'
      ) %}
    {% endfor %}
  {% endfor %}

  {% if plan.extract_version and plan.extract_version
      in plan.checked + plan.key + plan.scope + plan.overwritten + [plan.extract] %}
    {% do scd.scd_refuse_config(
      '`extract_version` is never tracked, but another setting names `' ~ plan.extract_version.name ~ '` too. '
      ~ 'Take it out of that one.'
    ) %}
  {% endif %}
  {% for column in plan.scope
      if plan.extract and plan.strategy == 'check' and column not in plan.checked + plan.key + plan.overwritten %}
    {% do scd.scd_refuse_config(
      'With `extract_time`, the `delete_scope` column `' ~ column.name ~ '` must be in the key, `check_cols` '
      ~ 'or `overwrite`.'
    ) %}
  {% endfor %}
{% endmacro %}


{# Numbers that are stored as text, or text that was numbers, would put 10 before 9. #}
{% macro scd_validate_order(plan) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% for setting, columns in [
    ('order_by', plan.order_by), ('sequence_by', plan.sequence_by), ('extract_version', [plan.extract_version]),
  ] %}
    {% for column in columns | select | selectattr('stored')
        if (column.stored.type.family == 'text') != (column.source_type.family == 'text') %}
      {% do scd.scd_refuse(
        'The `' ~ setting ~ '` column `' ~ column.name ~ '` is ' ~ column.stored.type.sql ~ ' in the history and '
        ~ column.source_type.sql ~ ' in the query, and the two have another order. Cast it back to '
        ~ column.stored.type.sql ~ ', or select it under a new name. Nothing was written.'
      ) %}
    {% endfor %}
  {% endfor %}
{% endmacro %}
