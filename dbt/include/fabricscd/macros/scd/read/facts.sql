{# Facts that store the `scd_key` of a version. #}

{#
  The rows of `facts` whose `key` is not the `scd_key` that held at `at`. Where none held, -1 and NULL are right.
  `on` maps the facts' columns to the dimension's, or lists those that they share.
#}
{% macro scd_stale_facts(facts, dimension, on=none, at=none, key=none) -%}
  {%- if execute -%}
    {%- set scd = dbt if dbt.scd_quote else fabricscd -%}
    {%- if not key -%}
      {%- do scd.scd_refuse("`key` is missing. Name the facts' column that holds the `scd_key`.") -%}
    {%- endif -%}
    {%- set history = dict(scd.scd_readable(dimension, false), settled=true) -%}
    {%- set names = scd.scd_as_list(on or history.unique_key) -%}
    {%- set parts = scd.scd_history_parts(history, on.values() | list if on is mapping else names, true) -%}
    {%- set time, rows = scd.scd_history_moment_sql(at, true), facts | string | trim -%}
    {%- set held = scd.scd_held_key_sql(history) ~ ' as scd__held' -%}
(select facts.*
from (select * from {{ rows }}{{ ' as given' if rows.endswith(')') }}) as facts
left join {{ scd.scd_history_live_sql(history, parts, [held]) }} as versions
    {%- for name, part in zip(names, parts) %}
    {{ 'on' if loop.first else 'and' }} {{ scd.scd_matches_sql(scd.scd_enclose(name | string), part.alias, part.type) }}
    {%- endfor %}
    and scd__from <= {{ time }} and {{ time }} < scd__to
where coalesce({{ scd.scd_enclose(key | string) }}, -1) <> coalesce(scd__held, -1))
  {%- endif -%}
{%- endmacro %}


{# A version's `scd_key`: the dimension's column, or else what `scd_dimension` would give. #}
{% macro scd_held_key_sql(history) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set column = scd.scd_find_column('scd_key', history.data) %}
  {% set is_dimension = history.node.get('resource_type') == 'model' %}
  {% if column or is_dimension and not history.probe.columns %}
    {{ return(column.quoted if column else 'scd_key') }}
  {% elif 'scd_id' not in history.meta %}
    {% do scd.scd_refuse(
      '`' ~ history.name ~ '` has neither `scd_key` nor `' ~ history.meta_names.scd_id ~ '`. Keep one of them.'
    ) %}
  {% endif %}
  {{ return(scd.scd_dimension_key_sql(history, [])) }}
{% endmacro %}
