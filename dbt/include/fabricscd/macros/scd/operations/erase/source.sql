{# An erasure holds only if the next run does not record the same again. #}

{% macro scd_refuse_while_in_source(history, requests, names, keys) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set sql = scd.scd_node_query(history.node) %}
  {% set found = scd.scd_try_query(history, sql) %}
  {% if found.problem %}
    {{ return(exceptions.warn(
      history.name ~ ': its query fails, so nothing shows whether the source still holds what is erased. If it does, '
      ~ 'the next run records that again.'
    )) }}
  {% endif %}
  {% set source = dict(history, data=found.columns, key=scd.scd_key_among(history, found.columns, 'The query')) %}
  {% set row = scd.scd_fetch(scd.scd_returning_sql(history, source, sql, requests, names))[0] %}
  {% if row['returning_keys'] %}
    {% do scd.scd_refuse(
      'The query of `' ~ history.name ~ '` still gives ' ~ ('values to erase' if names else 'rows') ~ ' for '
      ~ scd.scd_count(row['returning_keys'] | int, 'requested key') ~ ', which the next run would record again. '
      ~ 'Nothing was written. Erase them in the source, or '
      ~ ('' if keys else 'list the key in a table of requests, give that as `keys`, and ')
      ~ 'put this in the query:\n    ' ~ scd.scd_erasure_filter_sql(history, names, keys or 'privacy.erasure_requests')
    ) %}
  {% endif %}
{% endmacro %}


{#
  One row: for how many requests the query `sql` gives what the next run would record. A flagged delete leaves no trace
  of a key that is not stored, except in a change log's or an extract's journal.
#}
{% macro scd_returning_sql(history, source, sql, requests, names) -%}
  {%- set scd, settings = dbt if dbt.scd_quote else fabricscd, history.settings -%}
  {%- set values = scd.scd_returning_values(history, source) -%}
{{ history.header }}with {{ scd.scd_parts_as_cte(scd.scd_read_query(sql), 'scd__query') }}
select count_big(*) as returning_keys
from (
    select distinct {% for _ in source.key %}{{ ', ' if not loop.first }}scd__given{{ loop.index }}{% endfor %}
    from (
        select requests.*{% for column in values.columns %}, {{ column }}{% endfor %}
        from scd__query as source_data
        join {{ requests.table }} as requests on {{ scd.scd_request_tests_sql(source, requests) | join(' and ') }}
  {%- if settings.deleted_when and not (names or scd.scd_is_backfill(settings)) %}
        where case when {{ scd.scd_enclose(settings.deleted_when) }} then 0 else 1 end = 1
  {%- endif %}
    ) as given
  {%- if names %}
    where {{ values.tests | join('\n        or ') or '1 = 0' }}
  {%- endif %}
) as requested;
{%- endmacro %}


{# The query's `columns` that are to be blanked, and `tests` that the history or its journal holds such a value. #}
{% macro scd_returning_values(history, source) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set columns, tests = [], [] %}
  {% for stored in history.blanked if scd.scd_find_alias(history, stored.name, source.data) %}
    {% set given = scd.scd_comparable(history.probe, scd.scd_find_alias(history, stored.name, source.data)) %}
    {% set alias = 'scd__value' ~ loop.index %}
    {% set held = scd.scd_comparable(history.probe, stored) %}
    {% set old, new = scd.scd_in_one_type(history.probe, held, dict(given, sql=alias)) %}
    {% do columns.append(given.sql ~ ' as ' ~ alias) %}
    {% for holder, rows in scd.scd_holders_sql(history).items()
        if holder == 'versions' or stored.name in history.journal.columns | map(attribute='name') %}
      {% set conditions = history.tests + [old.sql ~ ' = ' ~ new.sql] %}
      {% do tests.append('exists (select 1 from ' ~ rows ~ ' where ' ~ conditions | join(' and ') ~ ')') %}
    {% endfor %}
  {% endfor %}
  {{ return({'columns': columns, 'tests': tests}) }}
{% endmacro %}


{# What keeps the requested keys, or their values, out of a query whose rows go by `s`. #}
{% macro scd_erasure_filter_sql(history, names, keys) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set tests = [] %}
  {% for column in history.data if scd.scd_is_in_key(history, column) %}
    {% do tests.append('r.' ~ column.quoted ~ ' = s.' ~ column.quoted) %}
  {% endfor %}
  {% set is_requested = 'exists (select 1 from ' ~ keys ~ ' as r where ' ~ tests | join(' and ') ~ ')' %}
  {% set items = [] %}
  {% for column in history.blanked %}
    {% do items.append('case when not ' ~ is_requested ~ ' then s.' ~ column.quoted ~ ' end as ' ~ column.quoted) %}
  {% endfor %}
  {{ return(items | join(',\n    ') if names else 'select * from ... as s where not ' ~ is_requested) }}
{% endmacro %}
