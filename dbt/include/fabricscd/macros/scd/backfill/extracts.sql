{#
  The work table `extracts`: each date of each scope that is known or delivered.
    scd__verdict      if it is delivered: new, late, corrected, filled, known, partial or pruned. Or withdrawn
    scd__replaces     1 if it is new, late, corrected or withdrawn; `scd__applied`, also if it only fills in columns
    scd__dropped      how many of its `scd__held` known rows a correction lacks, if they are too many
    scd__is_higher    1 if its `extract_version` is to be remembered
    scd__recorded     2 if the journal has it as delivered, 1 as inferred, and else 0
    scd__next         the next date, leaving out a withdrawn one; `scd__previous`, the one before
    scd__follows      1 if the date before it is applied
    scd__precedes     1 if the date after it is
#}
{% macro scd_extracts_table_sql(backfill) -%}
  {%- set scd = dbt if dbt.scd_quote else fabricscd -%}
  {%- set date = (backfill.scope_aliases + ['scd__at']) | join(', ') -%}
  {%- set by_scope = 'partition by ' ~ backfill.scope_aliases | join(', ') if backfill.scope else '' -%}
  {%- set in_order = 'over (' ~ by_scope ~ ' order by scd__at)' -%}
  {%- set version = backfill.extract_version -%}
  {%- set judging -%}
scd__summed as (
    select {{ date }}, sum(scd__rows) as scd__rows, sum(scd__differs) as scd__differs, sum(scd__gain) as scd__gain,
        sum(scd__strangers) as scd__strangers, max(scd__recorded) as scd__recorded, sum(scd__again) as scd__again,
        sum(scd__fills) as scd__fills
    {%- if version %}, max(scd__load) as scd__load, max(scd__known_load) as scd__known_load{% endif %}
    from scd__facts
    group by {{ date }}
),
scd__judged as (
    select *, {{ scd.scd_extract_verdict_sql(backfill, by_scope) }} as scd__verdict
    from (
        select *, sum(scd__gain) over ({{ by_scope }} order by scd__at rows unbounded preceding) as scd__held
        from scd__summed
    ) as counted{{ '\n    ' ~ scd.scd_pruned_join_sql(backfill) if backfill.probe.exists }}
),
scd__dates as (
    select *, case when scd__verdict in ('new', 'late', 'corrected', 'withdrawn') then 1 else 0 end as scd__replaces,
        case when scd__verdict in ('new', 'late', 'corrected', 'withdrawn', 'filled') then 1 else 0 end as scd__applied
    from scd__judged
    where scd__rows > 0 or scd__recorded > 0
)
  {%- endset -%}
  {%- set columns -%}
{{ date }}, scd__rows, scd__strangers, cast(scd__verdict as varchar(9)) as scd__verdict, scd__applied, scd__recorded,
    scd__replaces, scd__held, {{ scd.scd_dropped_rows_sql(backfill) }} as scd__dropped,
    {%- if version %}
    scd__load as {{ version.alias }},
    case when scd__load is null or scd__load <= scd__known_load or scd__verdict = 'pruned' then 0 else 1 end
        as scd__is_higher,
    {%- endif %}
    min(case when coalesce(scd__verdict, '') <> 'withdrawn' and scd__applied + scd__recorded > 0 then scd__at end)
        over ({{ by_scope }} order by scd__at desc rows between unbounded preceding and 1 preceding) as scd__next,
    lag(scd__at) {{ in_order }} as scd__previous,
    lag(scd__applied, 1, 0) {{ in_order }} as scd__follows, lead(scd__applied, 1, 0) {{ in_order }} as scd__precedes
  {%- endset -%}
{{ scd.scd_work_table_sql(
  backfill, 'extracts', [scd.scd_extract_facts_sql(backfill, date), judging], columns, 'scd__dates'
) }}
{%- endmacro %}


{% macro scd_extract_verdict_sql(backfill, by_scope) -%}
  {%- set scd = dbt if dbt.scd_quote else fabricscd -%}
  {%- if not backfill.probe.exists -%}
'new'
  {%- else -%}
case
    {%- if backfill.withdrawn %}
            when scd__recorded > 0 and {{ backfill.withdrawn }} then 'withdrawn'
    {%- endif %}
            when scd__rows = 0 then null
            when scd__at < coalesce(
                max(case when scd__recorded > 0 and scd__at < scd__pruned then scd__at end) over ({{ by_scope }}),
                scd__pruned
            ) then 'pruned'
            when scd__recorded = 0 then
                case when scd__at < max(case when scd__recorded > 0 then scd__at end) over ({{ by_scope }})
                    then 'late' else 'new' end
    {%- if backfill.extract_version %}
            when scd__load < scd__known_load or scd__load is null and scd__known_load is not null then 'known'
            when scd__load > scd__known_load and scd__again < scd__held then 'corrected'
    {%- endif %}
            -- Before a prune's cut-off, a row may only seem new.
            when scd__differs > 0 and (scd__again >= scd__held or scd__pruned is null or scd__at >= scd__pruned)
                then 'corrected'
    {%- if scd.scd_replaced_dates() %}
            when scd__again < scd__held and {{ scd.scd_is_any_date_sql(scd.scd_replaced_dates()) }} then 'corrected'
    {%- endif %}
    {%- if backfill.gained %}
            when scd__fills > 0 then 'filled'
    {%- endif %}
            when scd__again >= scd__held then 'known'
    {%- if not backfill.deletes_missing %}
            -- The history does not tell which keys such an extract lacked.
            when scd__recorded < 2 then 'known'
    {%- endif %}
            else 'partial'
        end
  {%- endif -%}
{%- endmacro %}


{# A file that drops over ten of the known rows, and over a tenth, more likely holds only the rows to correct. #}
{% macro scd_dropped_rows_sql(backfill) -%}
  {%- set scd = dbt if dbt.scd_quote else fabricscd -%}
case when scd__verdict = 'corrected' and scd__held - scd__again > 10 and (scd__held - scd__again) * 10 > scd__held
        {{- ' and scd__recorded = 2' if not backfill.deletes_missing }}
        {{- ' and not ' ~ scd.scd_is_any_date_sql(scd.scd_replaced_dates()) if scd.scd_replaced_dates() }}
        then scd__held - scd__again end
{%- endmacro %}


{#
  CTEs that end in `scd__facts`: the delivered rows, and whether each differs from what is known for its date, has come
  `scd__again`, and fills in a column; the known deliveries, whose gains add up to the rows of a date; and the journal's
  dates.
#}
{% macro scd_extract_facts_sql(backfill, date) -%}
  {%- set scd = dbt if dbt.scd_quote else fabricscd -%}
  {%- set delivered, delivery = scd.scd_delivered_sql(backfill) ~ ' as delivered', scd.scd_delivery_sql(backfill) -%}
  {%- set version = backfill.extract_version -%}
  {%- set loads = ', case when scd__rows = 1 then ' ~ version.alias ~ ' end as scd__load, '
    ~ scd.scd_null_sql(version.type) ~ ' as scd__known_load' if version else '' -%}
  {%- if not backfill.probe.exists -%}
scd__facts as (
    select {{ date }}, scd__rows, 0 as scd__differs, 0 as scd__again, 0 as scd__fills, 0 as scd__gain,
        0 as scd__strangers, 0 as scd__recorded{{ loads }}
    from (select *, 1 as scd__rows from {{ delivered }}) as counted
)
  {%- else -%}
    {%- set is_row = "case when scd__state = 'missing' then 0 else 1 end" -%}
    {%- set held = 'over (' ~ backfill.by_scope ~ ', scd__held order by scd__rows rows unbounded preceding)' -%}
    {%- set lacks = "case when scd__state = 'live' and " ~ scd.scd_lacks_sql('scd__ignored', backfill.gained)
      ~ ' then scd__rows else 0 end' if backfill.gained else 0 -%}
{{ scd.scd_known_sql(backfill, delivered) }},
-- Put each row after the known delivery that holds at its date.
scd__stacked as (
    select *, sum(1 - scd__rows)
            over ({{ backfill.by_scope }} order by scd__at, scd__rows rows unbounded preceding) as scd__held,
        min(scd__rows) over ({{ backfill.by_scope }}) as scd__strangers
    from (
        select {{ delivery }}, 0 as scd__rows,
            {{ is_row }} - lag({{ is_row }}, 1, 0) over ({{ backfill.by_scope }} order by scd__at) as scd__gain
        from scd__known
        union all
        select {{ delivery }}, 1, 0 from {{ delivered }}
    ) as both_kinds
),
scd__facts as (
    select {{ date }}, scd__rows,
        case when scd__held > 0 and scd__says = first_value(scd__says) {{ held }} then 0 else 1 end as scd__differs,
        case when scd__held > 0 then scd__rows * first_value({{ is_row }}) {{ held }} else 0 end as scd__again,
        {{ lacks }} as scd__fills, scd__gain, scd__strangers, 0 as scd__recorded{{ loads }}
    from (
        select *, {{ scd.scd_said_sql(backfill, backfill.compared) }} as scd__says
        from (select *, first_value({{ scd.scd_ignored_sql(backfill) }}) {{ held }} as scd__ignored from scd__stacked)
            as masked
    ) as summed
    union all
    select {{ scd.scd_journal_values_sql(backfill, backfill.scope) ~ ', ' if backfill.scope }}scd__at, 0, 0, 0, 0, 0, 0,
        case when scd__state = 'applied' then 2 else 1 end
        {{- ', null, ' ~ scd.scd_journal_values_sql(backfill, [version]) if version }}
    from {{ scd.scd_standing_sql(backfill.journal, 'extract') }}
)
  {%- endif -%}
{%- endmacro %}
