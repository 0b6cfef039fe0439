{#
  A row for each version that was ever valid, with a bigint key, its number and a current flag.
  `type1` columns show the key's latest value, and `previous` columns gain the value of the version before.
#}
{% macro scd_dimension(snapshot, type1=[], previous=[], unknown=false) -%}
  {%- if execute -%}
    {%- set scd = dbt if dbt.scd_quote else fabricscd -%}
    {%- set history = scd.scd_readable(snapshot) -%}
    {%- set type1, previous = scd.scd_named_columns(history, type1), scd.scd_named_columns(history, previous) -%}
    {%- set added = ['scd_key', 'scd_version', 'scd_is_current'] -%}
    {%- do scd.scd_check_added_names(history, 'scd_dimension', added, previous) -%}
    {%- if unknown is not boolean -%}
      {%- do scd.scd_refuse('`unknown` must be true or false, not `' ~ unknown ~ '`.') -%}
    {%- endif -%}
    {%- set key = scd.scd_history_parts(history, history.unique_key, 'scd_id' not in history.meta) -%}
    {%- set columns = scd.scd_dimension_columns(history, key, type1, previous) -%}
(select
    {%- for column in columns %}
    {{ column.sql }}{{ ' as ' ~ column.quoted if column.sql != column.quoted }}{{ ',' if not loop.last }}
    {%- endfor %}
from {{ scd.scd_history_live_sql(history, key) }} as live
where {{ scd.scd_dimension_guard_sql(history, key) }} is null
    {%- if unknown %}
union all
select {{ columns | map(attribute='unknown') | join(', ') }}
    {%- endif %})
  {%- endif -%}
{%- endmacro %}


{# Each with its `sql`, and its value in the `unknown` member, which is valid at no time and so meets no fact. #}
{% macro scd_dimension_columns(history, key, type1, previous) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set in_order, meta = scd.scd_history_over_sql(key, 'scd__from'), history.meta %}
  {% set whole = scd.scd_history_over_sql(key, 'scd__from rows between unbounded preceding and unbounded following') %}
  {% set columns = [{'quoted': 'scd_key', 'sql': scd.scd_dimension_key_sql(history, key), 'unknown': '-1'}] %}
  {% for column in scd.scd_shown_columns(history, ['scd_id', 'updated_at']) if column != meta.valid_from %}
    {% set has_label = column.type.family == 'text' and column.type.size not in range(7)
      and column in history.data and column not in key | map(attribute='column') %}
    {% do columns.append({
      'quoted': column.quoted,
      'sql': 'last_value(' ~ column.quoted ~ ') ' ~ whole if column in type1 else column.quoted,
      'unknown': "cast('Unknown' as " ~ column.type.sql ~ ')' if has_label else 'null',
    }) %}
  {% endfor %}
  {% set never, is_open = scd.scd_time_sql('1900-01-01'), 'scd__to = ' ~ scd.scd_history_forever_sql() %}
  {% for name, sql, unknown in [
    (meta.valid_from.quoted, 'scd__from', never),
    (meta.valid_to.quoted, scd.scd_history_stored_end_sql(history, 'scd__to'), never),
    ('scd_version', 'cast(row_number() ' ~ in_order ~ ' as int)', '0'),
    ('scd_is_current', 'cast(case when ' ~ is_open ~ ' then 1 else 0 end as bit)', 'cast(0 as bit)'),
  ] %}
    {% do columns.append({'quoted': name, 'sql': sql, 'unknown': unknown}) %}
  {% endfor %}
  {% for column in previous %}
    {% do columns.append({
      'quoted': scd.scd_quote('previous_' ~ column.name), 'sql': 'lag(' ~ column.quoted ~ ') ' ~ in_order,
      'unknown': 'null',
    }) %}
  {% endfor %}
  {{ return(columns) }}
{% endmacro %}


{#
  The version's id as text, which stays when its start moves or its neighbours come and go.
  A table without ids gets those that a snapshot would have given.
#}
{% macro scd_dimension_id_sql(history, key) %}
  {% set scd, id = dbt if dbt.scd_quote else fabricscd, history.meta.get('scd_id') %}
  {% if id %}
    {% set text = scd.scd_as_text_sql(id.quoted, id.type) %}
    {{ return(text if id.type.name == 'varchar' else 'rtrim(cast(' ~ text ~ ' as varchar(8000)))') }}
  {% endif %}
  {% set parts = [] %}
  {% for part in key %}
    {% do parts.append({'sql': part.alias, 'type': part.type}) %}
  {% endfor %}
  {{ return(scd.scd_id_sql(parts, 'scd__from')) }}
{% endmacro %}


{# 63 bits of the id's MD5. Facts store this, so it must never change. Other adapters' ids need not be hashes. #}
{% macro scd_dimension_key_sql(history, key) -%}
  {%- set scd = dbt if dbt.scd_quote else fabricscd -%}
{{ scd.scd_md5_number_sql(scd.scd_dimension_id_sql(history, key), 'bigint') }} & cast(9223372036854775807 as bigint)
{%- endmacro %}


{# A subquery that gives NULL, or fails if a version has no `scd_key` of its own. #}
{% macro scd_dimension_guard_sql(history, key) -%}
  {%- set scd = dbt if dbt.scd_quote else fabricscd -%}
  {%- set message = 'Versions of ' ~ history.name ~ ' would share an scd_key, or have none. scd_repair mends ids that '
    ~ 'repeat or are missing. Otherwise, change the id that gives the scd_key ' -%}
(
    select {{ scd.scd_fail_if_sql('count(*) > 0', message, "coalesce(cast(min(scd__hash) as varchar(20)), 'NULL')") }}
    from (
        select scd__hash
        from (
            select {{ scd.scd_dimension_key_sql(history, key) }} as scd__hash
            from {{ scd.scd_history_live_sql(dict(history, settled=true), key) }} as live
        ) as hashed
        group by scd__hash
        having count(*) > 1 or scd__hash is null
    ) as shared
)
{%- endmacro %}
