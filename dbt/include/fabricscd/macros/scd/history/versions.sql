{# The stored versions. `prefix` is an alias and a dot, or nothing. #}

{#
  A derived table of the versions, or of the open ones: the table's `columns`, given as SQL, the key `parts`, and
  `scd__from`, `scd__to` and `scd__deleted`. An open version ends at the last instant, or in `open_end`.
  Each use takes its own copy, since some engines would store a CTE that is used twice.
#}
{% macro scd_history_versions_sql(history, parts, columns=['*'], only_open=false, open_end=none) -%}
  {%- set scd = dbt if dbt.scd_quote else fabricscd -%}
  {%- set is_open, open_end = scd.scd_history_open_sql(history), open_end or scd.scd_history_forever_sql() -%}
(
        select
  {%- for column in columns %}
            {{ column }},
  {%- endfor %}
  {%- for part in parts %}
            {{ part.sql }} as {{ part.alias }},
  {%- endfor %}
            {{ scd.scd_history_time_sql(history, 'valid_from') }} as scd__from,
  {%- if only_open %}
            {{ open_end }} as scd__to,
  {%- else %}
            case when {{ is_open }}
                then {{ open_end }} else {{ scd.scd_history_time_sql(history, 'valid_to') }} end as scd__to,
  {%- endif %}
            {{ scd.scd_history_deleted_sql(history) }} as scd__deleted
        from {{ history.rows }}{{ '\n        where ' ~ is_open if only_open }}
    )
{%- endmacro %}


{# A meta column as an instant. Other adapters leave text, dates and NULL there. #}
{% macro scd_history_time_sql(history, role, prefix='') %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set time = scd.scd_instant_sql(prefix ~ history.meta[role].quoted, history.meta[role].type, true) %}
  {{ return(time if role == 'valid_to' else 'coalesce(' ~ time ~ ', ' ~ scd.scd_time_sql('1900-01-01') ~ ')') }}
{% endmacro %}


{# A version's id, or another `value` like it, as ids are matched: code by code, and a missing one as empty text. #}
{% macro scd_history_id_sql(history, value=none) %}
  {% set scd, id = dbt if dbt.scd_quote else fabricscd, history.meta.scd_id %}
  {% set type = dict(id.type, collation=id.type.collation or history.probe.collation) %}
  {{ return(scd.scd_binary_text_sql('coalesce(' ~ (value or id.quoted) ~ ", '')", type)) }}
{% endmacro %}


{# Where an open version ends, while intervals are compared. #}
{% macro scd_history_forever_sql() %}
  {{ return("cast('9999-12-31 23:59:59.999999' as datetime2(6))") }}
{% endmacro %}


{# 1 for a delete marker, else 0. #}
{% macro scd_history_deleted_sql(history, prefix='') %}
  {% set marker = history.meta.get('is_deleted') %}
  {{ return('case when ' ~ prefix ~ marker.quoted ~ " = 'True' then 1 else 0 end" if marker else '0') }}
{% endmacro %}


{# The window over one key's versions. #}
{% macro scd_history_over_sql(parts, order='') %}
  {% set partition = 'partition by ' ~ parts | map(attribute='alias') | join(', ') if parts %}
  {{ return('over (' ~ [partition, 'order by ' ~ order if order] | select | join(' ') ~ ')') }}
{% endmacro %}


{# `dbt_scd_id` for the key `parts`, each {sql, type}, and a start of type datetime2(6). #}
{% macro scd_id_sql(parts, start) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set parts = parts + [{'sql': start, 'type': scd.scd_type('datetime2', none, 6)}] %}
  {% set override = scd.scd_override('snapshot_hash_arguments') %}
  {% if not override %}
    {{ return(scd.scd_hash_sql(parts)) }}
  {% endif %}
  {% set texts = [] %}
  {% for part in scd.scd_in_one_collation(parts) %}
    {% do texts.append(scd.scd_as_text_sql(part.sql, part.type)) %}
  {% endfor %}
  {{ return(override(texts) | trim) }}
{% endmacro %}
