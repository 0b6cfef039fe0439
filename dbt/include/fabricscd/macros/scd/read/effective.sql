{#
  The history in business time: each value holds from the date in `column` until the entity's next date.
  For one date, the version recorded last wins. `known_at` reads the history as it stood then.
#}
{% macro scd_effective(snapshot, column, as_of=none, known_at=none, entity=none, estimate=false) -%}
  {%- if execute -%}
    {%- set scd = dbt if dbt.scd_quote else fabricscd -%}
    {%- set history = scd.scd_readable_at(snapshot, known_at, estimate, true) -%}
    {%- set column, forever = scd.scd_history_column(history, column), scd.scd_history_forever_sql() -%}
    {%- set parts = scd.scd_history_entity(history, column, entity) -%}
    {%- set row_per_date = parts | map(attribute='sql') | sort != history.key | map(attribute='sql') | sort -%}
    {%- set end = scd.scd_history_earlier_sql('scd__next', 'scd__left') -%}
    {%- set newest_first = 'scd__from desc' ~ (', ' ~ history.meta.scd_id.quoted if 'scd_id' in history.meta) -%}
(select {{ scd.scd_shown_columns(history, ['scd_id']) | map(attribute='quoted') | join(', ') }},
    scd__date as scd_effective_from, nullif({{ end }}, {{ forever }}) as scd_effective_to
from (
    select *, coalesce(lead(scd__date) {{ scd.scd_history_over_sql(parts, 'scd__date') }}, {{ forever }}) as scd__next
    from (
        select *,
            min(scd__leaves) {{ scd.scd_history_over_sql(parts, 'scd__from desc rows unbounded preceding') }}
                as scd__left,
            row_number() {{ scd.scd_history_over_sql(parts + [{'alias': 'scd__date'}], newest_first) }} as scd__age
        from (
            select *,
                coalesce({{ scd.scd_instant_sql(column.quoted, column.type, true) }},
                    {{ scd.scd_time_sql('1900-01-01') }}) as scd__date,
                case when lead(scd__from) {{ scd.scd_history_over_sql(parts, 'scd__from') }} <= scd__to
                    then {{ forever }} else scd__to end as scd__leaves
            from {{ scd.scd_history_live_sql(history, parts) }} as live
    {%- if row_per_date %}
            where scd__to = {{ forever }}
    {%- endif %}
        ) as recorded
    ) as ranked
    where scd__age = 1 and scd__date < scd__left
) as standing
    {%- if as_of is not none %}
where scd__date <= {{ scd.scd_history_moment_sql(as_of) }}
    and ({{ scd.scd_history_moment_sql(as_of) }} < {{ end }} or {{ end }} = {{ forever }})
    {%- endif %})
  {%- endif -%}
{%- endmacro %}


{# What the dates belong to: by default the key, without the date if that is a part of it. #}
{% macro scd_history_entity(history, column, entity) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set parts = history.key if entity is none else scd.scd_history_parts(history, scd.scd_as_list(entity)) %}
  {% set parts = parts | rejectattr('sql', 'eq', column.quoted) | list %}
  {% for part in parts if entity is none and history.data
      and not part.column and scd.scd_uses_column(part.sql, column) %}
    {% do scd.scd_refuse(
      'The key of `' ~ history.name ~ '` is built from `' ~ column.name ~ '`. '
      ~ "Name what the dates belong to, as in `entity=['id']`."
    ) %}
  {% endfor %}
  {{ return(parts) }}
{% endmacro %}
