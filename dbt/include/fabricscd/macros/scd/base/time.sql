{# SQL for the times of a history: UTC, datetime2(6), with further digits cut off. #}

{% macro scd_time_sql(text) %}
  {{ return("cast(" ~ ("'" ~ text ~ "'" if text else 'null') ~ " as datetime2(6))") }}
{% endmacro %}


{# The server's text for a datetime2, with exactly six digits, so that texts sort as times do. #}
{% macro scd_time_text(text) %}
  {{ return(text[:26] ~ '0000-00-00 00:00:00.000000'[text | length:] if text else none) }}
{% endmacro %}


{# Such a text, some hours later or earlier. It stays clear of the ends of the calendar. #}
{% macro scd_time_plus(text, hours) %}
  {% set time = modules.datetime.datetime.fromisoformat([[text, '9980-01-01'] | min, '0400-01-01'] | max) %}
  {{ return((time + modules.datetime.timedelta(hours=hours)).isoformat(' ', 'microseconds')) }}
{% endmacro %}


{# A time as a user gives it: an SQL expression, or a date that YAML or Jinja left without quotes. #}
{% macro scd_given_time_sql(value) %}
  {% set text = modules.re.sub('(:\\d\\d\\.\\d{6})\\d+', '\\1', value | string | trim) %}
  {% set is_bare = modules.re.fullmatch('\\d{4}-\\d\\d-\\d\\d([T ][\\d:.]+ ?(Z|[+-]\\d\\d:\\d\\d)?)?', text) %}
  {{ return("'" ~ text ~ "'" if is_bare else (dbt if dbt.scd_quote else fabricscd).scd_enclose(text)) }}
{% endmacro %}


{# A cast would round. #}
{% macro scd_cut_digits_sql(value, digits) %}
  {% set excess = 'datepart(nanosecond, ' ~ value ~ ') % ' ~ 10 ** (9 - digits) %}
  {{ return('dateadd(nanosecond, -(' ~ excess ~ '), ' ~ value ~ ')') }}
{% endmacro %}


{# A value of any date or time type, or ISO text, as an instant. Other text gives NULL, or fails if `strict`. #}
{% macro scd_instant_sql(value, type, strict=false) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% if type.sql == 'datetime2(6)' %}
    {{ return(value) }}
  {% elif type.family == 'text' %}
    {% set value = scd.scd_parse_time_sql(value, strict) %}
  {% elif type.scale == 7 %}
    {% set value = scd.scd_cut_digits_sql(value, 6) %}
  {% endif %}
  {% if type.family == 'text' or type.name == 'datetimeoffset' %}
    {% set value = 'switchoffset(' ~ value ~ ", '+00:00')" %}
  {% endif %}
  {{ return('cast(' ~ value ~ ' as datetime2(6))') }}
{% endmacro %}


{# Only text that starts with the year is read, since 01/02/2026 depends on the session's language. #}
{% macro scd_parse_time_sql(value, strict) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set text, digit = 'ltrim(rtrim(' ~ value ~ '))', '[0-9]' %}
  {% set local, rest = scd.scd_split_time_sql(text) %}
  {% set spelled = 'left(' ~ local ~ ', 26) + ' ~ scd.scd_offset_sql(rest) %}
  {% if strict %}
    {{ return('cast(' ~ spelled ~ ' as datetimeoffset)') }}
  {% endif %}
  {% set dashed, compact = digit * 4 ~ '-' ~ digit * 2 ~ '-' ~ digit * 2 ~ '%', digit * 8 %}
  {{ return(
    "case when patindex('" ~ dashed ~ "', " ~ text ~ ") = 1 or patindex('" ~ compact ~ "', " ~ text ~ ') = 1'
    ~ '\n            then try_cast(' ~ spelled ~ ' as datetimeoffset) end'
  ) }}
{% endmacro %}


{# ISO text in two parts: up to the last digit of its time of day, and the rest. #}
{% macro scd_split_time_sql(text) %}
  {% set length = "patindex('%[^0-9:.]%', substring(" ~ text ~ ", 12, 60) + 'Z')" %}
  {{ return(('left(' ~ text ~ ', 10 + ' ~ length ~ ')', 'substring(' ~ text ~ ', 11 + ' ~ length ~ ', 60)')) }}
{% endmacro %}


{# That rest, with an offset such as +01 or +0100 spelled as +01:00. #}
{% macro scd_offset_sql(rest) -%}
  {%- set offset = 'ltrim(' ~ rest ~ ')' -%}
case len({{ offset }})
                when 1 then {{ offset }}
                when 3 then {{ offset }} + ':00'
                when 5 then stuff({{ offset }}, 4, 0, ':')
                when 6 then {{ offset }}
                else {{ rest }} end
{%- endmacro %}


{# The nanoseconds that an instant lacks of a time. #}
{% macro scd_nanoseconds_sql(value, type) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% if type.family == 'text' %}
    {% set digits = 'substring(' ~ scd.scd_split_time_sql('ltrim(' ~ value ~ ')')[0] ~ ', 27, 3)' %}
    {{ return('try_cast(left(' ~ digits ~ " + '000', 3) as int)") }}
  {% endif %}
  {{ return('datepart(nanosecond, ' ~ value ~ ') % 1000') }}
{% endmacro %}


{# An instant as a number of ticks, for running sums and maxima, and back. #}
{% macro scd_ticks_sql(value) %}
  {{ return("datediff_big(microsecond, cast('2000-01-01' as datetime2(6)), " ~ value ~ ')') }}
{% endmacro %}


{% macro scd_from_ticks_sql(ticks) %}
  {{ return(
    'dateadd(microsecond, cast(' ~ ticks ~ ' % 1000000 as int), '
    ~ 'dateadd(second, cast(' ~ ticks ~ ' / 1000000 % 86400 as int), '
    ~ 'dateadd(day, cast(' ~ ticks ~ " / 1000000 / 86400 as int), cast('2000-01-01' as datetime2(6)))))"
  ) }}
{% endmacro %}


{# True if `end` is more than a tick after `start`. The last time of all has no tick after it. #}
{% macro scd_outlasts_a_tick_sql(start, end) -%}
case when {{ start }} < {{ end }} then dateadd(microsecond, 1, {{ start }}) else {{ start }} end < {{ end }}
{%- endmacro %}


{# The server's text for a time, without the zeros at its end. #}
{% macro scd_short_time(text) %}
  {{ return(modules.re.sub('( 00:00:00)?\\.0+$| 00:00:00$', '', text)) }}
{% endmacro %}


{# The text for a time, a `span` earlier. A day that the month lacks becomes its last. #}
{% macro scd_time_before(text, span) %}
  {% set hours = {'hour': 1, 'day': 24, 'week': 168}.get(span.unit) %}
  {% if hours %}
    {{ return((dbt if dbt.scd_quote else fabricscd).scd_time_plus(text, -span.number * hours)) }}
  {% endif %}
  {% set months = text[:4] | int * 12 + text[5:7] | int - span.number * (12 if span.unit == 'year' else 1) %}
  {% set next_month = [months, 13] | max %}
  {% set last_day = modules.datetime.date(next_month // 12, next_month % 12 + 1, 1) - modules.datetime.timedelta(1) %}
  {{ return(last_day.replace(day=[last_day.day, text[8:10] | int] | min).isoformat() ~ text[10:]) }}
{% endmacro %}
