{# The dates by which a user names extracts. #}

{# The dates in the var `scd_replace_extract`. #}
{% macro scd_replaced_dates() %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set given, dates = var('scd_replace_extract', []), [] %}
  {% for value in (given if given is iterable and given is not string else [given]) %}
    {% do dates.append(scd.scd_read_date('scd_replace_extract', value)) %}
  {% endfor %}
  {{ return(dates) }}
{% endmacro %}


{#
  A date that a user gives as `name`: its `text`, and the `test` of a time `{}`. Without a time, it names the whole
  day.
#}
{% macro scd_read_date(name, value) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set time = scd.scd_read_time(name, value) %}
  {% set test = ('{} = ' if ':' in value | string else 'cast({} as date) = ') ~ scd.scd_time_sql(time) %}
  {{ return({'text': scd.scd_short_time(time), 'test': test}) }}
{% endmacro %}


{% macro scd_is_any_date_sql(dates) %}
  {{ return('(' ~ dates | join(' or ', 'test') | replace('{}', 'scd__at') ~ ')') }}
{% endmacro %}
