{#
  A change log's entries have no id, so that column holds a *tag*: `+`, six characters, and perhaps nanoseconds. The
  six are `direct`, or for what is kept apart or derived, a mark for the settings that it was derived under. So after
  a change of those, each delivery stays as it is.
#}

{% macro scd_log_mark(backfill) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set settings = backfill.settings %}
  {{ return('+' ~ local_md5(tojson([
    settings.order_by, settings.sequence_by, settings.carry_forward, scd.scd_row_flags(backfill) | list,
    scd.scd_row_order(backfill) | length,
  ]) | lower)[:6]) }}
{% endmacro %}


{# The id may have another collation. #}
{% macro scd_tag_type(backfill) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {{ return(scd.scd_type('varchar', 10, none, backfill.meta.scd_id.type.collation and backfill.probe.collation)) }}
{% endmacro %}


{# For a row of the table `log`. #}
{% macro scd_tag_sql(backfill) -%}
  {%- set scd = dbt if dbt.scd_quote else fabricscd -%}
concat(case when scd__apart = 1 then '{{ scd.scd_log_mark(backfill) }}' else '+direct' end, scd__nanos)
{%- endmacro %}


{# A derived table of the journal's entries of these `types`, with the fields that a row is read with. #}
{% macro scd_log_entries_sql(log, types) -%}
  {%- set scd = dbt if dbt.scd_quote else fabricscd -%}
  {%- set is_current = "left(scd__tag, 7) = '" ~ scd.scd_log_mark(log) ~ "'" -%}
  {%- set digits = "nullif(substring(scd__tag, 8, 3), '')" -%}
  {%- set nanos = "case when left(scd__tag, 1) = '+' then try_cast(" ~ digits ~ ' as int) end' -%}
(
    select {{ scd.scd_delivery_sql(dict(log, fields=log.read_fields), dict(
      scd.scd_unmarked(), nanos=nanos if scd.scd_has_nanoseconds(log) else 'cast(null as int)',
      updated="case when scd__type = 'row' then scd__recorded else scd__at end",
      origin="case when scd__type = 'delivery' then case when " ~ is_current ~ " then 'derived' else 'direct' end"
        ~ '\n            when ' ~ is_current ~ " then 'row' else 'former' end",
    )) }}
    from {{ scd.scd_journal_deliveries_sql(log, types) }} as entries
)
{%- endmacro %}
