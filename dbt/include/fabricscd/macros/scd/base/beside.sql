{# The names of the tables that stand beside a snapshot's. #}

{# `identifier` and `suffix` in 128 characters. Where that cuts the identifier, its hash keeps it apart from others. #}
{% macro scd_name_beside(identifier, suffix) %}
  {% set room = 128 - suffix | length %}
  {% set shortened = identifier[:room - 9] ~ '_' ~ local_md5(identifier)[:8] %}
  {{ return((identifier if identifier | length <= room else shortened) ~ suffix) }}
{% endmacro %}


{# `stamp` is the UTC time, as in 20260131_235959_999. #}
{% macro scd_backup_name(identifier, stamp) %}
  {{ return((dbt if dbt.scd_quote else fabricscd).scd_name_beside(identifier, '__backup_' ~ stamp)) }}
{% endmacro %}


{# The name of a backup that is made now, by the clock of dbt's machine. #}
{% macro scd_new_backup_name(identifier) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {{ return(scd.scd_backup_name(
    identifier, modules.datetime.datetime.now(modules.pytz.utc).strftime('%Y%m%d_%H%M%S_%f')[:-3]
  )) }}
{% endmacro %}
