{#
  The work table `extracts`: each date of each scope that is known or delivered.
    scd__verdict      if it is delivered: new, late, corrected, known, partial or pruned. An undo has it withdrawn
    scd__applied      1 if it is new, late, corrected or withdrawn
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
  {%- set judging -%}
scd__summed as (
    select {{ date }}, sum(scd__rows) as scd__rows, sum(scd__differs) as scd__differs, sum(scd__gain) as scd__gain,
        sum(scd__strangers) as scd__strangers, max(scd__recorded) as scd__recorded
    from scd__facts
    group by {{ date }}
),
scd__judged as (
    select *, {{ scd.scd_extract_verdict_sql(backfill, by_scope) }} as scd__verdict
    from scd__summed{{ '\n    ' ~ scd.scd_pruned_join_sql(backfill) if backfill.probe.exists }}
),
scd__dates as (
    select *, case when scd__verdict in ('new', 'late', 'corrected', 'withdrawn') then 1 else 0 end as scd__applied
    from scd__judged
    where scd__rows > 0 or scd__recorded > 0
)
  {%- endset -%}
  {%- set columns -%}
{{ date }}, scd__rows, scd__strangers, cast(scd__verdict as varchar(9)) as scd__verdict, scd__applied, scd__recorded,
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
            when scd__differs > 0 then 'corrected'
            when scd__rows >= sum(scd__gain) over ({{ by_scope }} order by scd__at rows unbounded preceding)
                then 'known'
    {%- if scd.scd_replaced_dates() %}
            when {{ scd.scd_is_any_date_sql(scd.scd_replaced_dates()) }} then 'corrected'
    {%- endif %}
    {%- if not backfill.deletes_missing %}
            -- The history does not tell which keys such an extract lacked.
            when scd__recorded < 2 then 'known'
    {%- endif %}
            else 'partial'
        end
  {%- endif -%}
{%- endmacro %}


{#
  CTEs that end in `scd__facts`: the delivered rows, and whether each differs from what is known for its date; the known
  deliveries, whose gains add up to the rows of a date; and the journal's dates.
#}
{% macro scd_extract_facts_sql(backfill, date) -%}
  {%- set scd = dbt if dbt.scd_quote else fabricscd -%}
  {%- set delivered, delivery = scd.scd_delivered_sql(backfill) ~ ' as delivered', scd.scd_delivery_sql(backfill) -%}
  {%- if not backfill.probe.exists -%}
scd__facts as (
    select {{ date }}, 1 as scd__rows, 0 as scd__differs, 0 as scd__gain, 0 as scd__strangers, 0 as scd__recorded
    from {{ delivered }}
)
  {%- else -%}
    {%- set is_row = "case when scd__state = 'missing' then 0 else 1 end" -%}
    {%- set held = 'over (' ~ backfill.by_scope ~ ', scd__held order by scd__rows rows unbounded preceding)' -%}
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
        scd__gain, scd__strangers, 0 as scd__recorded
    from (
        select *, {{ scd.scd_said_sql(backfill, backfill.compared) }} as scd__says
        from (select *, first_value({{ scd.scd_ignored_sql(backfill) }}) {{ held }} as scd__ignored from scd__stacked)
            as masked
    ) as summed
    union all
    select {{ scd.scd_journal_values_sql(backfill, backfill.scope) ~ ', ' if backfill.scope }}scd__at, 0, 0, 0, 0,
        case when scd__state = 'applied' then 2 else 1 end
    from {{ scd.scd_standing_sql(backfill.journal, 'extract') }}
)
  {%- endif -%}
{%- endmacro %}


{# The dates in the var `scd_replace_extract`. #}
{% macro scd_replaced_dates() %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set given, dates = var('scd_replace_extract', []), [] %}
  {% for value in (given if given is iterable and given is not string else [given]) %}
    {% do dates.append(scd.scd_read_date('scd_replace_extract', value)) %}
  {% endfor %}
  {{ return(dates) }}
{% endmacro %}


{#
  A date that a user gives as `name`: its `text`, and the `test` of a time `{}`. Without a time, it names the whole
  day.
#}
{% macro scd_read_date(name, value) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set time = scd.scd_read_time(name, value) %}
  {% set test = ('{} = ' if ':' in value | string else 'cast({} as date) = ') ~ scd.scd_time_sql(time) %}
  {{ return({'text': scd.scd_short_time(time), 'test': test}) }}
{% endmacro %}


{% macro scd_is_any_date_sql(dates) %}
  {{ return('(' ~ dates | join(' or ', 'test') | replace('{}', 'scd__at') ~ ')') }}
{% endmacro %}
