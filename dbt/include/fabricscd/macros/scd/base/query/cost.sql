{# A guess at whether a query is costly to read more than once. A wrong one costs only time. #}

{% macro scd_is_costly(sql) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set words = 'join|apply|over|group|distinct|except|intersect|union(?!\\s+all)|top|pivot' %}
  {{ return(modules.re.search('(?i)' ~ scd.scd_keyword_pattern(words), sql) is not none) }}
{% endmacro %}


{# Up to five names that follow FROM in a query that is not costly itself, though one of them may be a view that is. #}
{% macro scd_source_names(sql) %}
  {% set part = '(?:"[^"\\n]+"|\\[[^\\]\\n]+\\]|[^\\W\\d]\\w*)' %}
  {% set names = modules.re.findall('(?i)\\bfrom\\s+(' ~ part ~ '(?:\\.' ~ part ~ '){0,2})(?![\\w.])', sql) %}
  {{ return([] if (dbt if dbt.scd_quote else fabricscd).scd_is_costly(sql) else (names | unique | list)[:5]) }}
{% endmacro %}
