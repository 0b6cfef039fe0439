{# `updated_at` as an instant, after `updated_at_timezone` and `updated_at_precision`. NULL stays NULL. #}
{% macro scd_updated_at_sql(spec, raw, type) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set value, zone = scd.scd_instant_sql(raw, type), spec.settings.updated_at_timezone %}
  {% if zone %}
    {# Text keeps an offset of its own, and the first and last years have no room for one. #}
    {% set as_is = [value ~ " not between '0002-01-01' and '9999-01-01'"] %}
    {% for pattern in ['%:%Z', '%:%[+]%', '%:%-%'] if type.family == 'text' %}
      {% do as_is.append("patindex('" ~ pattern ~ "', rtrim(" ~ raw ~ ')) > 0') %}
    {% endfor %}
    {% set zoned = 'cast(' ~ value ~ ' at time zone ' ~ scd.scd_literal(zone)
      ~ " at time zone 'UTC' as datetime2(6))" %}
    {% set value = 'case when ' ~ as_is | join(' or ') ~ '\n            then ' ~ value ~ ' else ' ~ zoned ~ ' end' %}
  {% endif %}
  {{ return(scd.scd_to_precision_sql(spec, value)) }}
{% endmacro %}


{% macro scd_to_precision_sql(spec, value) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set digits = spec.settings.updated_at_precision %}
  {{ return(value if digits in (none, 6) else scd.scd_cut_digits_sql(value, digits)) }}
{% endmacro %}


{% macro scd_blank_to_null_sql(value, type) %}
  {{ return('nullif(' ~ value ~ ", '')" if type.family == 'text' else value) }}
{% endmacro %}


{# True for the `updated_at` of a row that had none. #}
{% macro scd_is_undated_sql(time) -%}
  {%- set scd = dbt if dbt.scd_quote else fabricscd -%}
{{ time }} = {{ scd.scd_time_sql('1900-01-01') }}
{%- endmacro %}


{# True unless `time` is more than a day after `reference`. #}
{% macro scd_within_a_day_sql(time, reference) -%}
({{ time }} <= {{ reference }} or datediff_big(microsecond, {{ reference }}, {{ time }}) <= 86400000000)
{%- endmacro %}


{# A stored row's `updated_at`: from its own column as the config now reads that, or else the one that was recorded. #}
{% macro scd_stored_updated_at_sql(history) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set recorded = scd.scd_to_precision_sql(history, scd.scd_history_time_sql(history, 'updated_at')) %}
  {% set column = history.updated_at and scd.scd_find_alias(history, history.updated_at, history.data) %}
  {% if not column or column.type.family not in ('moment', 'text')
    or scd.scd_names_column(history.settings.overwrite, column) %}
    {{ return(recorded) }}
  {% endif %}
  {{ return(scd.scd_own_or_recorded_sql(history, column.quoted, column.type, recorded)) }}
{% endmacro %}


{% macro scd_own_or_recorded_sql(spec, raw, type, recorded) -%}
  {%- set scd = dbt if dbt.scd_quote else fabricscd -%}
coalesce({{ scd.scd_updated_at_sql(spec, scd.scd_blank_to_null_sql(raw, type), type) }}, {{ recorded }})
{%- endmacro %}
