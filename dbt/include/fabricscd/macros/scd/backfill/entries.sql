{# What a backfill adds to the journal and ends in it, as queries for `scd_record_sql`. `journal` is the altered one. #}
{% macro scd_delivery_entries_sql(backfill, journal) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set values = scd.scd_entry_values_sql(
    backfill, journal, backfill.carried, 'scd__updated', not backfill.extract and 'scd__tag'
  ) %}
  {% set fields = dict(scd.scd_same_fields(), type="'delivery'", **{'from': 'scd__new_from'}) %}
  {% set queries = scd.scd_added_and_ended_sql(
    backfill, values, fields, backfill.tables.timeline, 'scd__adds', 'scd__ends'
  ) %}
  {{ return(
    queries + (scd.scd_extract_entries_sql if backfill.extract else scd.scd_row_entries_sql)(backfill, journal)
  ) }}
{% endmacro %}


{# Queries for the rows of a work `table` that have 1 in `adds`, and in `ends`. #}
{% macro scd_added_and_ended_sql(backfill, values, fields, table, adds, ends) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set queries = [] %}
  {% for given, flag in [(fields, adds), ({'entry': 'scd__entry'}, backfill.probe.exists and ends)] if flag %}
    {% do queries.append(
      'select ' ~ values ~ ',\n        ' ~ scd.scd_entry_fields_sql(given) ~ '\n    from ' ~ table ~ ' where ' ~ flag
        ~ ' = 1'
    ) %}
  {% endfor %}
  {{ return(queries) }}
{% endmacro %}


{# A change log's truncates, and the rows that are kept apart. #}
{% macro scd_row_entries_sql(backfill, journal) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set values = scd.scd_entry_values_sql(
    backfill, journal, backfill.carried, 'scd__updated', scd.scd_tag_sql(backfill)
  ) %}
  {% set type = "case when scd__state = 'truncate' then 'truncate' else 'row' end" %}
  {% set fields = dict(scd.scd_same_fields(), type=type, at='scd__time', **{'from': 'scd__clock'}) %}
  {{ return(
    scd.scd_added_and_ended_sql(backfill, values, fields, backfill.tables.log, 'scd__adds_row', 'scd__ends_row')
  ) }}
{% endmacro %}


{# The dates of extracts. Each higher `extract_version` has an entry of its own. #}
{% macro scd_extract_entries_sql(backfill, journal) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% if backfill.withdrawn %}
    {{ return([scd.scd_endings_sql(journal, "scd__type = 'extract' and " ~ backfill.withdrawn)]) }}
  {% endif %}
  {% set version = [backfill.extract_version] | select | list %}
  {% set state = "case when scd__replaces = 1 or scd__recorded = 2 then 'applied' else 'inferred' end" %}
  {{ return([
    'select ' ~ scd.scd_entry_values_sql(backfill, journal, backfill.scope + version) ~ ',\n        '
    ~ scd.scd_entry_fields_sql({'type': "'extract'", 'state': state, 'at': 'scd__at'}) ~ '\n    from '
      ~ backfill.tables.extracts
    ~ ' where scd__replaces = 1 and scd__recorded < 2' ~ (' or scd__is_higher = 1' if version else '')
  ]) }}
{% endmacro %}


{# A select list of the journal's columns, with the values of the plan's `columns`, and NULL in the others. #}
{% macro scd_entry_values_sql(backfill, journal, columns, updated_at=none, tag=none) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set given, items, meta = {}, [], backfill.meta %}
  {% for column in columns + [
    updated_at and dict(meta.updated_at, alias=updated_at, type=scd.scd_type('datetime2', none, 6)),
    tag and dict(meta.scd_id, alias=tag, type=scd.scd_tag_type(backfill)),
  ] | select | list %}
    {% do given.update({column.target: column}) %}
  {% endfor %}
  {% for kept in journal.columns %}
    {% set column = given.get(kept.target) %}
    {% do items.append(scd.scd_value_as_sql(column and column.alias, column and column.type, kept.type, kept.target)) %}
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
