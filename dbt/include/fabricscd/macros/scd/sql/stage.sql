{#
  The batch that notes the history's state and then stages the changes. It returns a row for each
  kind of staged row, or one row if there are none.
#}
{% macro scd_stage_sql(plan, changes_ctes) -%}
  {%- set scd = fabricscd | default(dbt) -%}
  {%- set site, meta, stored, staged = plan.site, plan.meta, scd.scd_stored_times(plan), scd.scd_staged_sql(plan) ~ ' as staged' -%}
{{ scd.scd_use_sql(plan.database) }}
{{ plan.header -}}
declare @scd__state varchar(200), @scd__last_start datetime2(6), @scd__last_end datetime2(6), @scd__open bigint, @scd__settled bigint;
  {%- if site.exists %}
select
    @scd__state = {{ scd.scd_state_sql(stored) }},
    @scd__last_start = max({{ stored.start }}),
    @scd__last_end = max({{ stored.closed_end }}),
    @scd__open = count_big(*) - count_big({{ stored.closed_end }}),
    @scd__settled = {{ 'count_big(case when ' ~ stored.end ~ ' = ' ~ scd.scd_time_sql(site.sentinel) ~ ' then 1 end)'
      if site.sentinel else 'count_big(*) - count_big(' ~ stored.end ~ ')' }}
from {{ plan.table }};
  {%- endif %}
  {%- if plan.replays %}
{{ scd.scd_replay_rows_sql(plan) }}
  {%- endif %}
drop table if exists {{ plan.stage }};
{{ scd.scd_create_table_sql(site, plan.stage, changes_ctes, scd.scd_packed_sql(plan) if plan.is_packed else '*', 'scd__changes') }}
select
    @scd__state as state, @scd__open as open_rows, @scd__settled as settled,
    cast(@scd__last_start as varchar(40)) as last_start, cast(@scd__last_end as varchar(40)) as last_end,
    dbt_change_type, scd__event, count_big(*) as total,
  {%- if site.sentinel %}
    cast(max(case dbt_change_type when 'delete' then {{ meta.valid_to.alias }} else {{ meta.valid_from.alias }} end) as varchar(40)) as latest
  {%- else %}
    '' as latest
  {%- endif %}
from (select 1 as one) as anchor
left join {{ scd.scd_with_extracts_sql(plan) if plan.extract else staged }} on 1 = 1
group by dbt_change_type, scd__event;
  {%- if plan.replays %}
drop table {{ plan.stage }}_rows;
  {%- endif %}
  {%- if site.exists %}
if not exists (select 1 from {{ staged }} where scd__event <> 'undated') drop table {{ plan.stage }};
  {%- endif %}
{%- endmacro %}


{# A history of nearly 1,024 columns leaves no room for the two that staging adds, so they ride in the id. #}
{% macro scd_packed_sql(plan) -%}
  {%- set id = plan.meta.scd_id.alias -%}
cast(dbt_change_type as char(6)) + cast(scd__event as char(11)) + coalesce({{ id }}, '') as scd__packed,
    {{ plan.all_columns | map(attribute='alias') | reject('eq', id) | join(', ') }}
{%- endmacro %}


{# The staging table, to go after FROM. #}
{% macro scd_staged_sql(plan) %}
  {{ return(plan.stage if not plan.is_packed else
    '(select *, rtrim(left(scd__packed, 6)) as dbt_change_type, rtrim(substring(scd__packed, 7, 11)) as scd__event, '
    ~ 'substring(scd__packed, 18, 200) as ' ~ plan.meta.scd_id.alias ~ ' from ' ~ plan.stage ~ ')'
  ) }}
{% endmacro %}
