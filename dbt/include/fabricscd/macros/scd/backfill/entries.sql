{# What a backfill adds to the journal and ends in it, as queries for `scd_record_sql`. `journal` is the altered one. #}
{% macro scd_delivery_entries_sql(backfill, journal) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set timeline, queries, scope = backfill.tables.timeline, [], [] %}
  {% set values = scd.scd_entry_values_sql(backfill, journal, backfill.carried, 'scd__updated') %}
  {% do queries.append('select ' ~ values ~ ',\n        ' ~ scd.scd_entry_fields_sql(
    dict(scd.scd_same_fields(), type="'delivery'", **{'from': 'scd__new_from'})
  ) ~ '\n    from ' ~ timeline ~ ' where scd__adds = 1') %}
  {% if backfill.probe.exists %}
    {% set ending = scd.scd_entry_fields_sql({'entry': 'scd__entry'}) %}
    {% do queries.append(
      'select ' ~ values ~ ',\n        ' ~ ending ~ '\n    from ' ~ timeline ~ ' where scd__ends = 1'
    ) %}
  {% endif %}
  {% if backfill.withdrawn %}
    {% do queries.append(scd.scd_endings_sql(journal, "scd__type = 'extract' and " ~ backfill.withdrawn)) %}
  {% elif backfill.extract %}
    {% do queries.append('select ' ~ scd.scd_entry_values_sql(backfill, journal, backfill.scope) ~ ',\n        '
      ~ scd.scd_entry_fields_sql({'type': "'extract'", 'state': "'applied'", 'at': 'scd__at'})
      ~ '\n    from ' ~ backfill.tables.extracts ~ ' where scd__applied = 1 and scd__recorded < 2') %}
  {% endif %}
  {{ return(queries) }}
{% endmacro %}


{# A select list of the journal's columns, with the values of the plan's `columns`, and NULL in the others. #}
{% macro scd_entry_values_sql(backfill, journal, columns, updated_at=none) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set given, items = {}, [] %}
  {% for column in columns %}
    {% do given.update({column.target: column}) %}
  {% endfor %}
  {% if updated_at %}
    {% set time = {'alias': updated_at, 'type': scd.scd_type('datetime2', none, 6)} %}
    {% do given.update({backfill.meta.updated_at.target: time}) %}
  {% endif %}
  {% for kept in journal.columns %}
    {% set column = given.get(kept.target) %}
    {% set value = scd.scd_convert_sql(column.alias, column.type, kept.type) if column
      else scd.scd_null_sql(kept.type) %}
    {% do items.append(scd.scd_named_sql(value, kept.target)) %}
  {% endfor %}
  {{ return(items | join(', ')) }}
{% endmacro %}


{#
  A date is an entry with NULL in the history's columns, which a security policy may hide although it hides no
  version.
#}
{% macro scd_require_dates_visible_sql(history, journal) -%}
  {%- set scd = dbt if dbt.scd_quote else fabricscd -%}
declare @scd__dates bigint;
select @scd__dates = count_big(*) from {{ scd.scd_standing_sql(journal, 'extract') }}{{ scd.scd_end_sql(history) }}
if @scd__dates < @scd__applied throw 51712, {{ scd.scd_hidden_rows_literal(journal) }}, 1;
{%- endmacro %}
