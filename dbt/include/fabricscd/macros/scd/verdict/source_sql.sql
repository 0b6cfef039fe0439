{# Derived tables of the keys on which a history and its source disagree. Each reads `scd__source`. #}

{% macro scd_audit_match_sql(plan) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {{ return(scd.scd_all_match_sql(plan.key, 's', 'h', plan.key | selectattr('nullable') | list)) }}
{% endmacro %}


{# What the source holds now: of the newest extract, each key's newest row, unless that is a delete. #}
{% macro scd_present_rows_sql(plan, columns=[]) -%}
  {%- set scd = dbt if dbt.scd_quote else fabricscd -%}
  {%- set keys, flags = plan.key_aliases | join(', '), plan.settings.deleted_when -%}
  {%- set newest = [plan.extract, plan.extract_version] | select | join(' desc, ', 'alias') ~ ' desc' -%}
  {%- set names = (plan.key + columns) | map(attribute='alias') | unique(true) | join(', ') -%}
(
    select {{ names }}, scd__updated
    from (
        select {{ names }}, scd__updated,{{ ' scd__flagged,' if flags }}
            row_number() over (partition by {{ keys }} order by {{ newest ~ ', ' if plan.extract }}
                {{- scd.scd_row_order(plan) | join(' desc, ') }} desc
                {{- ', scd__flagged desc' if flags }}) as scd__row,
            {{ 'rank() ' ~ scd.scd_history_over_sql(plan.scope, newest) if plan.extract else 1 }} as scd__extract
        from scd__source{{ ' where scd__truncates = 0' if plan.settings.truncated_when }}
    ) as ranked
    where scd__row = 1 and scd__extract = 1{{ ' and scd__flagged = 0' if flags }}
)
{%- endmacro %}


{# A row older than its delete does not say that its key is present. Each key shows since when it is closed. #}
{% macro scd_audit_closed_sql(plan) -%}
  {%- set scd, keys = dbt if dbt.scd_quote else fabricscd, plan.key_aliases | join(', ') -%}
  {%- set by_key = 'over (partition by ' ~ keys -%}
(select 'found' as scd__kind, h.{{ plan.key_aliases | join(', h.') }}, coalesce(h.scd__to, h.scd__from) as scd__from,
    {{ scd.scd_history_forever_sql() }} as scd__to
from {{ scd.scd_present_rows_sql(plan) }} as s
join (
    select {{ keys }}, scd__from, scd__to, scd__updated,
        max(case when {{ scd.scd_is_live_sql(plan) }} then 1 else 0 end) {{ by_key }}) as scd__live,
        row_number() {{ by_key }} order by scd__from desc, scd__to desc) as scd__row
    from {{ scd.scd_stored_sql(plan) }} as versions
) as h
    on {{ scd.scd_audit_match_sql(plan) }}
where h.scd__row = 1 and h.scd__live = 0
  {%- if scd.scd_row_flags(plan) and plan.time and not plan.extract %}
    and (s.scd__updated >= h.scd__updated or h.scd__updated > {{ plan.believed }})
    {%- if plan.settings.on_duplicate_key == 'versions' %}
    and s.scd__updated >= coalesce(h.scd__to, h.scd__from)
    {%- endif %}
  {%- endif %})
{%- endmacro %}


{# The start of a derived table of the live versions that differ from `rows` in `columns`. It may read `others` too. #}
{% macro scd_differing_rows_sql(plan, rows, columns, others=[]) -%}
  {%- set scd = dbt if dbt.scd_quote else fabricscd -%}
(select 'found' as scd__kind, h.{{ plan.key_aliases | join(', h.') }},
  {%- for column in columns %}
    case when {{ scd.scd_all_same_sql([column], 's', 'h') }} then 0 else 1 end as scd__differs{{ loop.index }},
  {%- endfor %}
    h.scd__from, {{ scd.scd_history_forever_sql() }} as scd__to
from {{ rows }} as s
join {{ scd.scd_stored_sql(plan, columns + others, true) }} as h
    on {{ scd.scd_audit_match_sql(plan) }}
where {{ scd.scd_is_live_sql(plan) }} and case when {{ scd.scd_all_same_sql(columns, 's', 'h') }} then 0 else 1 end = 1
{%- endmacro %}


{# A row that differs in a checked column too is only waiting for the next run. #}
{% macro scd_audit_unchecked_sql(plan, columns) -%}
  {%- set scd = dbt if dbt.scd_quote else fabricscd -%}
{{ scd.scd_differing_rows_sql(plan, scd.scd_present_rows_sql(plan, columns + plan.checked), columns, plan.checked) }}
    and {{ scd.scd_all_same_sql(plan.checked, 's', 'h') }})
{%- endmacro %}


{# An older row counts too, unless the source is meant to hold older rows. #}
{% macro scd_audit_missed_sql(plan, columns) -%}
  {%- set scd = dbt if dbt.scd_quote else fabricscd -%}
  {%- set stored = scd.scd_stored_time_sql(plan, 'h.') -%}
{{ scd.scd_differing_rows_sql(plan, 'scd__source', columns) }}
    and (s.scd__updated = {{ stored }}
  {%- if not plan.extract and plan.settings.on_duplicate_key == 'error' %}
        or s.scd__updated < {{ stored }} and {{ stored }} <= {{ plan.clock }}
  {%- endif %}))
{%- endmacro %}


{# Of the rows before the bound, those that a full scan would record. Each shows its own `updated_at`. #}
{% macro scd_audit_lookback_sql(plan) -%}
  {%- set scd = dbt if dbt.scd_quote else fabricscd -%}
  {%- set keys, flags = plan.key_aliases | join(', '), plan.settings.deleted_when -%}
(select 'found' as scd__kind, s.{{ plan.key_aliases | join(', s.') }}, s.scd__updated as scd__from,
    {{ scd.scd_history_forever_sql() }} as scd__to
from scd__source as s
left join (
    select {{ keys }}, max(case when {{ scd.scd_is_live_sql(plan) }} then 1 else 0 end) as scd__live,
        max(case when scd__to is null then {{ scd.scd_stored_time_sql(plan) }} end) as scd__open_time,
        max(scd__updated) as scd__last_time
    from {{ scd.scd_stored_sql(plan) }} as versions
    group by {{ keys }}
) as h
    on {{ scd.scd_audit_match_sql(plan) }}
where h.scd__live = 1 and (
        s.scd__updated > h.scd__open_time
  {%- if plan.settings.on_duplicate_key == 'error' %} or h.scd__open_time > {{ plan.believed }}{% endif %}
  {%- if flags %}
        or s.scd__flagged = 1 and s.scd__updated = h.scd__open_time
  {%- endif %}
    )
  {%- if not plan.deletes_missing %}
    or (h.scd__live is null or h.scd__live = 0 and s.scd__updated >= h.scd__last_time)
      {{- ' and s.scd__flagged = 0' if flags }}
  {%- endif %})
{%- endmacro %}
