{#
  A replay turns many states of the source, stacked in one query, into the history that one run per
  state would leave. It reads its rows more than once, so the query is copied to a table first.
#}
{% macro scd_replay_rows_sql(plan) -%}
  {%- set scd = context.get('fabricscd', dbt) -%}
  {%- set columns -%}
{{ (plan.columns + plan.key) | map(attribute='alias') | unique(true) | join(', ') }}, scd__updated,
    {{ 'scd__flagged' if plan.settings.deleted_when else '0 as scd__flagged' }},
    {{ scd.scd_time_note_sql(plan, 'scd__given', 'scd__updated') }} as scd__note,
    {%- if plan.extract %}
    scd__clock,
    case
        when scd__clock is null or scd__clock > {{ scd.scd_time_sql(plan.site.soon) }} then 'undatable'
        when scd__newest is null or scd__clock > scd__newest then 'applied'
        when scd__clock < scd__oldest then 'older'
        else 'skipped'
    end as scd__fate
    {%- else %}
    {{ plan.clock }} as scd__clock, 'applied' as scd__fate
    {%- endif -%}
  {%- endset -%}
  {%- set rest = 'scd__keyed' ~ ('\ncross join ' ~ scd.scd_recorded_span_sql(plan) ~ ' as recorded' if plan.extract else '') -%}
drop table if exists {{ plan.stage }}_rows;
{{ scd.scd_create_table_sql(plan.site, plan.stage ~ '_rows', scd.scd_keyed_sql(plan, plan.query_ctes), columns, rest) }}
{%- endmacro %}


{#
  The first and the last extract that changed the history. A version names its extract in the extract
  column, and a deletion by absence in its time. A time that came from `updated_at` says nothing.
#}
{% macro scd_recorded_span_sql(plan) -%}
  {%- set scd = context.get('fabricscd', dbt) -%}
  {%- set extract, soon = scd.scd_instant_sql(plan.extract.alias, plan.extract.type), scd.scd_time_sql(plan.site.soon) -%}
  {%- set seen = 'case when scd__seen <= ' ~ soon ~ ' then scd__seen end' -%}
(
    select min({{ seen }}) as scd__oldest,
        max(case when scd__left > scd__seen and scd__left <= {{ soon }} then scd__left else {{ seen }} end) as scd__newest
    from (
        select coalesce({{ extract }}, scd__from) as scd__seen,
  {%- if plan.settings.deleted_when %}
            {{ scd.scd_time_sql(none) }} as scd__left
  {%- else %}
            -- An end a tick after the start came from that start.
            case when scd__marker = 0 and scd__from < dateadd(microsecond, -1, scd__to)
                and coalesce(lead(scd__marker) over (
                    partition by {{ plan.key | map(attribute='alias') | join(', ') }} order by scd__from
                ), 1) = 1 then scd__to end as scd__left
  {%- endif %}
        from {{ scd.scd_versions_sql(plan, [plan.extract]) }} as versions
    ) as dated
)
{%- endmacro %}


{% macro scd_extract_counts_sql(plan) -%}
  {%- for name, count, fates in [
    ('applied', 'distinct scd__clock', "'applied'"), ('skipped', 'distinct scd__clock', "'skipped', 'older'"),
    ('older', 'distinct scd__clock', "'older'"), ('undatable', '*', "'undatable'"),
  ] -%}
(select count_big({{ count }}) from {{ plan.stage }}_rows where scd__fate in ({{ fates }})) as {{ name }}{{ ',\n    ' if not loop.last }}
  {%- endfor -%}
{%- endmacro %}


{# Sets `@scd__doomed` and `@scd__live` to those of the step that deletes the largest share. #}
{% macro scd_worst_step_sql(plan) -%}
if @scd__doomed > 0
select top 1 @scd__doomed = deleted, @scd__live = live
from (
    select deleted, @scd__live + sum(born - deleted) over (order by scd__clock rows unbounded preceding) - born + deleted as live
    from (
        select scd__clock, count_big(case when scd__event = 'deleted' then 1 end) as deleted,
            count_big(case when scd__event in ('new', 'returned') then 1 end) as born
        from {{ plan.stage }}
        group by scd__clock
    ) as steps
    where scd__clock is not null
) as shares
order by case when live > 0 then cast(deleted as float) / live else 0 end desc;
if not exists (select 1 from {{ plan.stage }} where scd__event = 'deleted' and scd__clock is not null) set @scd__doomed = 0;
{%- endmacro %}
