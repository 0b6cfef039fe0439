{# Hashes of a run's rows, whose columns go by their aliases. #}

{% macro scd_hash_columns_sql(columns, prefix='') %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {{ return(scd.scd_hash_sql(scd.scd_hash_parts(columns, prefix))) }}
{% endmacro %}


{% macro scd_version_id_sql(plan, start) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {{ return(scd.scd_id_sql(scd.scd_hash_parts(plan.key), start)) }}
{% endmacro %}


{% macro scd_hash_parts(columns, prefix='') %}
  {% set parts = [] %}
  {% for column in columns %}
    {% do parts.append({'sql': prefix ~ column.alias, 'type': column.type}) %}
  {% endfor %}
  {{ return(parts) }}
{% endmacro %}


{#
  A number for all that a run relies on in the stored version `snapshotted_data`: its key and times, and while it is
  open the values that are compared or copied. Staging sums it over a key's versions, and the recheck does so again.
#}
{% macro scd_version_checksum_sql(plan) %}
  {% set scd, prefix = dbt if dbt.scd_quote else fabricscd, 'snapshotted_data.' %}
  {% set parts, relied_on = scd.scd_hash_parts(plan.key, prefix), scd.scd_relied_on_columns(plan) %}
  {% for name in ('scd__from', 'scd__to', 'scd__updated') %}
    {% do parts.append({'sql': prefix ~ name, 'type': scd.scd_type('datetime2', none, 6)}) %}
  {% endfor %}
  {% do parts.append({'sql': 'scd__deleted', 'type': scd.scd_type('int')}) if plan.has_markers %}
  {% if relied_on %}
    {% set values = 'case when scd__to is null then ' ~ scd.scd_hash_columns_sql(relied_on, prefix) ~ ' end' %}
    {% do parts.append({'sql': values, 'type': scd.scd_type('unknown')}) %}
  {% endif %}
  {{ return('cast(' ~ scd.scd_md5_number_sql(scd.scd_hashed_text_sql(parts), 'int') ~ ' as bigint)') }}
{% endmacro %}


{# The stored values that a change rests on. A marker copies them all. #}
{% macro scd_relied_on_columns(plan) %}
  {{ return(plan.columns if plan.hard_deletes == 'new_record' else plan.checked + plan.overwritten) }}
{% endmacro %}
