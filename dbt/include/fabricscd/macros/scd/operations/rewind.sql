{# Undo and restore put the journal's deliveries back as they stood after an earlier run. #}

{#
  For the run `target`, or 0 for none: the `entries` and `run_values` for `scd_record_operation_sql`, and the `lines`
  of the plan. Deliveries that came later are set aside, and those that were set aside or replaced since come back.
#}
{% macro scd_rewind(history, journal, target) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set came = scd.scd_count_where_sql(scd.scd_stands_sql() ~ ' and scd__run > ' ~ target) %}
  {% set went = scd.scd_count_where_sql('scd__until is not null and ' ~ scd.scd_stands_sql(target)) %}
  {% set type, noun = ('extract', 'extract') if history.settings.extract_time else ('delivery', 'delivered row') %}
  {% set row = scd.scd_fetch('select ' ~ came ~ ' as came, ' ~ went ~ ' as went from '
    ~ journal.rows ~ " where scd__type = '" ~ type ~ "';")[0] %}
  {% set line, values = 'It sets aside ' ~ scd.scd_count(row['came'] | int, noun)
    ~ ', and brings back ' ~ scd.scd_number(row['went'] | int) ~ '.', {} %}
  {% for name in ('route', 'layout') %}
    {% do values.update({name: '(select ' ~ name ~ ' from ' ~ journal.runs ~ ' where run = ' ~ target ~ ')'}) %}
  {% endfor %}
  {{ return({
    'target': target, 'entries': scd.scd_rewound_entries_sql(journal, target), 'run_values': values,
    'lines': [line] if row['came'] or row['went'] else [],
  }) }}
{% endmacro %}


{% macro scd_rewound_entries_sql(journal, target) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set revived -%}
select {{ journal.columns | join(', ', 'target') }}, {{ scd.scd_entry_fields_sql(scd.scd_same_fields()) }}
    from {{ journal.entries }}
    where scd__type <> 'version' and scd__until is not null and {{ scd.scd_stands_sql(target) }}
  {%- endset %}
  {{ return([scd.scd_endings_sql(journal, "scd__type <> 'version' and scd__run > " ~ target), revived]) }}
{% endmacro %}
