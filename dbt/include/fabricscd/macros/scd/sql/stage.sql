{#
  The batch that notes the history's state, stages the changes and returns one row that sums them
  up. If open versions carry a former sentinel, it returns that instead, as `former`.
#}
{% macro scd_stage_sql(plan, changes_ctes) -%}
  {%- set scd = context.get('fabricscd', dbt) -%}
  {%- set site, sentinel = plan.site, scd.scd_time_sql(plan.site.sentinel) -%}
{{ scd.scd_use_sql(plan.database) }}
{{ plan.header -}}
declare @scd__state varchar(200), @scd__last_start datetime2(6), @scd__last_end datetime2(6), @scd__former datetime2(6),
    @scd__open bigint, @scd__moved bigint, @scd__live bigint, @scd__doomed bigint, @scd__sharing bigint, @scd__lasts bigint;
  {%- if site.exists %}
select
    @scd__state = {{ scd.scd_state_sql() }},
    @scd__last_start = max(scd__from),
    @scd__last_end = max(scd__to),
    @scd__open = count_big(*) - count_big(scd__to),
    @scd__moved = count_big(case when scd__to is null and {{ 'scd__end is not null' if not site.sentinel else '(scd__end is null or scd__end <> ' ~ sentinel ~ ')' }} then 1 end)
from {{ scd.scd_versions_sql(plan) }} as versions;
{{ scd.scd_former_sentinel_sql(plan) }}
  {%- endif %}
if @scd__former is not null
    select cast(@scd__former as varchar(40)) as former, @scd__sharing as sharing, @scd__lasts as lasts;
else
begin
  {%- if plan.replays %}
{{ scd.scd_replay_rows_sql(plan) }}
  {%- endif %}
drop table if exists {{ plan.stage }};
{{ scd.scd_create_table_sql(site, plan.stage, changes_ctes, scd.scd_packed_sql(plan), 'scd__changes') }}
  {%- if site.exists and plan.hard_deletes != 'ignore' or plan.extract %}
{{ scd.scd_live_keys_sql(plan) }}
  {%- endif %}
{{ scd.scd_summary_sql(plan) }}
  {%- if plan.replays %}
drop table {{ plan.stage }}_rows;
  {%- endif %}
  {%- if site.exists %}
if not exists (select 1 from {{ scd.scd_staged_sql(plan) }} as staged where scd__event <> 'undated')
    drop table {{ plan.stage }};
  {%- endif %}
end;
{%- endmacro %}


{#
  Finds an end in the future that is shared by versions which no other follows. A version that was
  deleted before its start ends a tick after it, and is none of those.
#}
{% macro scd_former_sentinel_sql(plan) -%}
  {%- set scd = context.get('fabricscd', dbt) -%}
  {%- set versions, soon = scd.scd_versions_sql(plan), scd.scd_time_sql(plan.site.soon) -%}
  {%- if plan.former != 'none' -%}
if @scd__last_end > {{ soon }}
select top 1 @scd__former = scd__to, @scd__sharing = sharing, @scd__lasts = lasts
from (
    select h.scd__to, count_big(*) as sharing,
        count_big(case when later.scd__from is null and h.scd__updated < h.scd__to
            and h.scd__from < dateadd(microsecond, -1, h.scd__to) then 1 end) as lasts
    from {{ versions }} as h
    left join {{ versions }} as later
        on {{ scd.scd_all_match_sql(plan.key, 'h', 'later') }}
        and later.scd__from > {{ soon }} and later.scd__from >= h.scd__to
    where h.scd__to > {{ soon }}
    group by h.scd__to
) as ends
where lasts > 0 and scd__to > {{ scd.scd_time_sql(plan.site.horizon) }} or lasts > 1 and @scd__open = 0
order by scd__to desc;
  {%- endif -%}
{%- endmacro %}


{# Counts the live keys, only where the share that is deleted matters. #}
{% macro scd_live_keys_sql(plan) -%}
  {%- set scd = context.get('fabricscd', dbt) -%}
  {%- set staged, has_ratio = scd.scd_staged_sql(plan) ~ ' as staged', plan.settings.max_delete_ratio is not none -%}
  {%- if has_ratio or plan.deletes_missing and not plan.extract -%}
select @scd__doomed = case when count(case when scd__event in ('new', 'changed', 'returned') then 1 end) = 0 or 1 = {{ has_ratio | int }}
    then count_big(case when scd__event = 'deleted' then 1 end) end
from {{ staged }};
if @scd__doomed > 0
select @scd__live = count_big(*)
from (
    select 1 as live
    from {{ scd.scd_versions_sql(plan, [], true) }} as versions
    group by {{ plan.key | map(attribute='alias') | join(', ') }}
    having max(case when scd__marker = 0 then scd__from end) = max(scd__from)
) as live_keys;
    {%- if has_ratio and plan.replays %}
{{ scd.scd_worst_step_sql(plan) }}
    {%- endif -%}
  {%- endif -%}
{%- endmacro %}


{% macro scd_summary_sql(plan) -%}
  {%- set scd = context.get('fabricscd', dbt) -%}
  {%- set meta = plan.meta -%}
select
    cast(null as varchar(40)) as former, @scd__state as state, cast(@scd__last_start as varchar(40)) as last_start,
    @scd__moved as moved, @scd__doomed as doomed, @scd__live as live,
  {%- for event in ('new', 'changed', 'deleted', 'returned', 'overwritten', 'refreshed', 'duplicate', 'unreadable', 'late', 'undated') %}
    count_big(case when scd__event = '{{ event }}' then 1 end) as "{{ event }}",
  {%- endfor %}
  {%- if plan.extract %}
    {{ scd.scd_extract_counts_sql(plan) }},
  {%- endif %}
    cast(max(case dbt_change_type when 'insert' then {{ meta.valid_from.alias }} when 'delete' then {{ meta.valid_to.alias }} end) as varchar(40)) as latest,
    count_big(case when dbt_change_type <> 'none' then 1 end) as writes,
    count_big(case when scd__event <> 'undated' then 1 end) as kept
from {{ scd.scd_staged_sql(plan) }} as staged;
{%- endmacro %}


{# A history of nearly 1,024 columns leaves no room for the two that staging adds, so they ride in the id. #}
{% macro scd_packed_sql(plan) %}
  {% set columns, id = plan.columns + plan.meta.values() | list, plan.meta.scd_id.alias %}
  {{ return('*' if columns | length <= 1022 else
    'cast(dbt_change_type as char(6)) + cast(scd__event as char(11)) + coalesce(' ~ id ~ ", '') as scd__packed, "
    ~ columns | map(attribute='alias') | reject('eq', id) | join(', ')
  ) }}
{% endmacro %}


{# The staging table, to go after FROM. #}
{% macro scd_staged_sql(plan) %}
  {{ return(plan.stage if plan.columns | length + plan.meta | length <= 1022 else
    '(select *, rtrim(left(scd__packed, 6)) as dbt_change_type, rtrim(substring(scd__packed, 7, 11)) as scd__event, '
    ~ 'substring(scd__packed, 18, 200) as ' ~ plan.meta.scd_id.alias ~ ' from ' ~ plan.stage ~ ')'
  ) }}
{% endmacro %}


{# Up to five keys, as text, of the staged rows that have `note`. #}
{% macro scd_examples_sql(plan, note) -%}
  {%- set scd = context.get('fabricscd', dbt) -%}
select distinct top 5
  {%- for part in plan.key %}
    left({{ scd.scd_as_text_sql(part.expression or part.alias, part.type) }}, 60) as part_{{ loop.index }}{{ ',' if not loop.last }}
  {%- endfor %}
from {{ scd.scd_staged_sql(plan) }} as staged
where scd__event = '{{ note }}'
order by 1;
{%- endmacro %}
