{# The lines that report where the history and the source disagree. A custom strategy is known only to a run. #}
{% macro scd_audit_source(history, limit) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% if history.strategy not in ('timestamp', 'check') %}
    {{ return([]) }}
  {% endif %}
  {% set heading, sql = history.label ~ ' against its source:', scd.scd_node_query(history.node) %}
  {% set problem = scd.scd_try_query(history, sql).problem %}
  {% if problem %}
    {{ return([heading, '  Not compared, since its query fails. ' ~ problem]) }}
  {% endif %}
  {% set plan = scd.scd_plan(history, sql, ['thorough']) %}
  {% set lines = scd.scd_audit_closed(plan, limit) %}
  {% if history.strategy == 'timestamp' %}
    {% set missed = scd.scd_audit_missed(plan, limit) + scd.scd_audit_lookback(plan, limit) %}
    {% do lines.extend(missed or ['  No missed changes.']) %}
  {% endif %}
  {{ return([heading] + lines if lines else []) }}
{% endmacro %}


{#
  The `title` with a count and examples of `rows`, and then `advice`; or no lines. `rows` reads `scd__source`,
  which holds the query's rows that meet `filter`.
#}
{% macro scd_audit_rows(plan, rows, limit, title, advice, columns=[], filter=none) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set flags = [] %}
  {% for column in columns %}
    {% do flags.append('scd__differs' ~ loop.index) %}
  {% endfor %}
  {% set ctes = scd.scd_source_sql(plan, plan.query, filter) %}
  {% set sample = scd.scd_fetch(
    plan.history.header ~ 'with ' ~ ctes ~ '\n' ~ scd.scd_report_sample_sql(rows, plan.key, limit, flags)
  ) %}
  {% set lines = scd.scd_report_findings(sample, plan.key, {'found': title}, columns | map(attribute='name') | list) %}
  {{ return(lines + ['  ' ~ advice] if lines else []) }}
{% endmacro %}


{% macro scd_audit_match_sql(plan) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {{ return(scd.scd_all_match_sql(plan.key, 's', 'h', plan.key | selectattr('nullable') | list)) }}
{% endmacro %}


{% macro scd_audit_closed(plan, limit) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {{ return(scd.scd_audit_rows(
    plan, scd.scd_audit_closed_sql(plan), limit, 'Keys that are closed but present in the source',
    'They returned since the last run, or were closed by mistake. `dbt snapshot` opens them again.'
  )) }}
{% endmacro %}


{#
  Only the newest extract, and a key's newest row, say what is present. A row older than its delete does not.
  Each key shows since when it is closed.
#}
{% macro scd_audit_closed_sql(plan) -%}
  {%- set scd = dbt if dbt.scd_quote else fabricscd -%}
  {%- set keys, extract = plan.key_aliases | join(', '), plan.extract and plan.extract.alias -%}
  {%- set newest = [plan.extract, plan.extract_version] | select | join(' desc, ', 'alias') ~ ' desc' -%}
  {%- set by_key, flags = 'over (partition by ' ~ keys, plan.settings.deleted_when -%}
(select 'found' as scd__kind, h.{{ plan.key_aliases | join(', h.') }}, coalesce(h.scd__to, h.scd__from) as scd__from,
    {{ scd.scd_history_forever_sql() }} as scd__to
from (
    select {{ keys }}, scd__updated,{{ ' scd__flagged,' if flags }}
        row_number() {{ by_key }} order by {{ newest ~ ', ' if extract }}
            {{- scd.scd_row_order(plan) | join(' desc, ') }} desc
            {{- ', scd__flagged desc' if flags }}) as scd__row,
        {{ 'rank() ' ~ scd.scd_history_over_sql(plan.scope, newest) if extract else 1 }} as scd__extract
    from scd__source{{ ' where scd__truncates = 0' if plan.settings.truncated_when }}
) as s
join (
    select {{ keys }}, scd__from, scd__to, scd__updated,
        max(case when {{ scd.scd_is_live_sql(plan) }} then 1 else 0 end) {{ by_key }}) as scd__live,
        row_number() {{ by_key }} order by scd__from desc, scd__to desc) as scd__row
    from {{ scd.scd_stored_sql(plan) }} as versions
) as h
    on {{ scd.scd_audit_match_sql(plan) }}
where s.scd__row = 1 and s.scd__extract = 1 and h.scd__row = 1 and h.scd__live = 0
  {{- ' and s.scd__flagged = 0' if flags }}
  {%- if scd.scd_row_flags(plan) and plan.time and not extract %}
    and (s.scd__updated >= h.scd__updated or h.scd__updated > {{ plan.believed }})
    {%- if plan.settings.on_duplicate_key == 'versions' %}
    and s.scd__updated >= coalesce(h.scd__to, h.scd__from)
    {%- endif %}
  {%- endif %})
{%- endmacro %}


{% macro scd_audit_missed(plan, limit) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set ignored = (plan.overwritten + scd.scd_partial_columns(plan)
    + [plan.extract, plan.extract_version, plan.time.column])
    | select | map(attribute='name') | list %}
  {% set columns = plan.columns | rejectattr('name', 'in', ignored) | list %}
  {{ return(scd.scd_audit_rows(
    plan, scd.scd_audit_missed_sql(plan, columns), limit, 'Rows whose values changed while updated_at did not',
    'The timestamp strategy will not record these. The check strategy would.', columns
  )) }}
{% endmacro %}


{# An older row counts too, unless the source is meant to hold older rows. #}
{% macro scd_audit_missed_sql(plan, columns) -%}
  {%- set scd = dbt if dbt.scd_quote else fabricscd -%}
  {%- set stored = scd.scd_stored_time_sql(plan, 'h.') -%}
(select 'found' as scd__kind, h.{{ plan.key_aliases | join(', h.') }},
  {%- for column in columns %}
    case when {{ scd.scd_all_same_sql([column], 's', 'h') }} then 0 else 1 end as scd__differs{{ loop.index }},
  {%- endfor %}
    h.scd__from, {{ scd.scd_history_forever_sql() }} as scd__to
from scd__source as s
join {{ scd.scd_stored_sql(plan, columns, true) }} as h
    on {{ scd.scd_audit_match_sql(plan) }}
where {{ scd.scd_is_live_sql(plan) }} and case when {{ scd.scd_all_same_sql(columns, 's', 'h') }} then 0 else 1 end = 1
    and (s.scd__updated = {{ stored }}
  {%- if not plan.extract and plan.settings.on_duplicate_key == 'error' %}
        or s.scd__updated < {{ stored }} and {{ stored }} <= {{ plan.clock }}
  {%- endif %}))
{%- endmacro %}


{% macro scd_audit_lookback(plan, limit) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set newest = plan.settings.lookback and not plan.time.is_new
    and scd.scd_fetch(scd.scd_newest_time_sql(plan))[0]['newest'] %}
  {% if not newest %}
    {{ return([]) }}
  {% endif %}
  {% set since = scd.scd_lookback_bound(plan, scd.scd_time_text(newest)) %}
  {{ return(scd.scd_audit_rows(
    plan, scd.scd_audit_lookback_sql(plan), limit, 'Changes too old for the lookback to read',
    "To record them: dbt snapshot --vars '{scd_full_scan: true}'. If they recur, lengthen `lookback`.",
    filter=scd.scd_lookback_filters(plan, since)[1]
  )) }}
{% endmacro %}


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
