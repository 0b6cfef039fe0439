{#
  What each row of the timeline says, once the history's amendments are taken into account. These CTEs end in
  `scd__read`, which numbers a key's rows in order as `scd__row`, and gives each
    scd__counts      1 for a delivery that stands and has an effect, or a version or gap that no delivery started
    scd__was_event   1 if it started or ended a stored version
    scd__rejudged    1 if this run decides anew whether it does. Else that stays, whatever the config is now
    scd__forced      1 if it must start a version
    scd__final_...   its `state`, `tracked` values and `updated` time; and the rows that hold its values, `source`,
                     and those of its `overwrite` columns, `overwriter`
    scd__stored      what the history has there: 1 for a version, 2 for a delete marker, 3 for a gap
#}
{% macro scd_amended_rows_sql(backfill) -%}
  {%- set scd = dbt if dbt.scd_quote else fabricscd -%}
{{ scd.scd_matched_rows_sql(backfill) }},
{{ scd.scd_traced_sql(backfill) }},
{{ scd.scd_amended_sql(backfill) }},
{{ scd.scd_resumed_sql(backfill) }},
-- Judge anew what is new, and the delivery after it{{ ', or all later ones' if not backfill.is_local }}.
scd__read as (
    select *,
        case when scd__changed + scd__resumes > 0 then 0 when scd__kind = 'delivery' then scd__matched else 1 end
            as scd__was_event,
        case when scd__changed + scd__resumes > 0 or scd__kind = 'delivery' and (scd__follows = 1
  {%- if backfill.gained | selectattr('alias', 'in', backfill.checked | map(attribute='alias') | list) | list %}
            or scd__filled is not null and scd__amended = 0
  {%- endif %}
  {%- if not backfill.is_local %}
            or scd__after_news = 1 and scd__amended = 0 and scd__rules = '{{ backfill.rules }}'
  {%- endif %}) then 1 else 0 end as scd__rejudged,
        case when scd__changed = 0 and scd__matched = 1 and left(scd__rules, 6) <> '{{ backfill.rules }}' then 1
            -- Several open versions count as a change.
            when scd__changed = 1 and scd__follows = 0 and scd__date > scd__last_start then scd__has_extras
            else 0 end as scd__forced
    from (
        select *, max(scd__disturbs) {{ backfill.running }} as scd__after_news,
            coalesce({{ scd.scd_last_sql(
              backfill, 'sign(scd__disturbs + scd__resumes)', 'scd__counts + scd__disturbs > 0', true
            ) }}, 0) as scd__follows,
            max(case when scd__kind = 'version' then scd__date end) over ({{ backfill.by_key }}) as scd__last_start
        from scd__resumed
    ) as followed
)
{%- endmacro %}


{# The same for a first load, in which every delivery is new. #}
{% macro scd_first_rows_sql(backfill) -%}
  {%- set scd = dbt if dbt.scd_quote else fabricscd -%}
  {%- set no_time = scd.scd_time_sql(none) -%}
scd__ordered as (
    select *, 'delivery' as scd__kind, 0 as scd__matched,
        row_number() over ({{ backfill.by_key }} order by scd__at, {{ scd.scd_is_missing_sql() }}) as scd__row
    from scd__deliveries
    where scd__news = 1
),
scd__read as (
    select *, scd__at as scd__date, 1 as scd__changed, 0 as scd__was_event, 1 as scd__rejudged, 0 as scd__forced,
        case when scd__state <> 'missing' then 1
            else {{ scd.scd_in_scope_sql(backfill, 'scd__stands') if backfill.deletes_missing else 0 }} end
                as scd__counts,
        scd__state as scd__final_state, {{ scd.scd_hash_or_blank_sql(backfill.checked) }} as scd__final_tracked,
        {{ 'scd__at' if backfill.starts_at_once else scd.scd_said_time_sql(backfill) }} as scd__final_updated,
        scd__row as scd__final_source, scd__row as scd__final_overwriter,
        0 as scd__amended, 3 as scd__stored, 0 as scd__holder, 0 as scd__tangled, {{ no_time }} as scd__floor,
        {{ no_time }} as scd__to, {{ scd.scd_null_sql(backfill.meta.scd_id.type) }} as scd__id,
        {{ no_time }} as scd__recorded
    from scd__ordered
)
{%- endmacro %}


{# The `updated_at` of an extract's row. A delete may have none. #}
{% macro scd_said_time_sql(backfill) -%}
  {%- set scd = dbt if dbt.scd_quote else fabricscd -%}
  {%- if backfill.settings.deleted_when -%}
case when scd__state = 'flagged' and {{ scd.scd_is_undated_sql('scd__updated') }} then null else scd__updated end
  {%- else -%}
scd__updated
  {%- endif -%}
{%- endmacro %}


{% macro scd_is_missing_sql() -%}
case when scd__state = 'missing' then 1 else 0 end
{%- endmacro %}


{# The `value`, below a billion, of the key's last row so far that meets `condition`. With `before`, not of this row. #}
{% macro scd_last_sql(backfill, value, condition, before=false) -%}
  {%- set window = backfill.running | replace('rows unbounded preceding',
    'rows between unbounded preceding and 1 preceding')
    if before else backfill.running -%}
max(case when {{ condition }} then scd__row * 1000000000 + {{ value }} end)
            {{ window }} % 1000000000
{%- endmacro %}


{# Such a value for the values of `columns`. #}
{% macro scd_small_hash_sql(columns) -%}
  {%- set scd = dbt if dbt.scd_quote else fabricscd -%}
abs({{ scd.scd_md5_number_sql(scd.scd_hashed_text_sql(scd.scd_hash_parts(columns)), 'bigint') }} % 1000000000)
{%- endmacro %}


{# 1 if the key was last in the scope of this row, among the deliveries that have 1 in `side`. #}
{% macro scd_in_scope_sql(backfill, side) -%}
  {%- if backfill.can_change_scope -%}
    {%- set last = "max(case when scd__state in ('live', 'flagged') and " ~ side
      ~ " = 1 and (scd__kind = 'delivery' or scd__matched = 0)\n            then scd__row else 0 end)" -%}
case when {{ last }} {{ backfill.running }}
            = {{ last }} over ({{ backfill.by_scope }} order by scd__row rows unbounded preceding) then 1 else 0 end
  {%- else -%}
1
  {%- endif -%}
{%- endmacro %}


{# `scd__traced`: each row with the `scd__holder`, the stored version or gap in whose time it falls. #}
{% macro scd_traced_sql(backfill) -%}
  {%- set scd = dbt if dbt.scd_quote else fabricscd -%}
  {%- set is_stored = scd.scd_is_stored_sql() -%}
  {%- set has_effect = "scd__changed * scd__stands = 1"
    ~ ('' if backfill.deletes_missing else " and scd__state <> 'missing'") -%}
-- Put each key's rows in order.
scd__ordered as (
    select *,
        row_number() over (
            {{ backfill.by_key }}
            order by scd__date, scd__trails, case when scd__kind = 'delivery' then 1 else 0 end,
                {{ scd.scd_is_missing_sql() }},
                scd__stood desc, scd__from
        ) as scd__row,
        max(case when {{ has_effect }} then 1 else 0 end) over ({{ backfill.by_key }}, scd__date) as scd__replaced
  {%- if backfill.overwritten %},
        {{ scd.scd_small_hash_sql(backfill.overwritten) }} as scd__overwrites
  {%- endif %}
    from scd__placed
),
scd__traced as (
    select *, max(case when {{ is_stored }} then scd__row end) {{ backfill.running }} as scd__holder,
        coalesce({{ scd.scd_last_sql(
          backfill, "case scd__state when 'live' then 1 when 'marker' then 2 else 3 end", is_stored
        ) }}, 3)
            as scd__stored,
        {{ scd.scd_last_sql(backfill, 'scd__amends', 'scd__values is not null') }} as scd__in_amendment,
        {{ scd.scd_last_sql(
          backfill, 'abs(scd__values % 1000000000)', "scd__kind = 'delivery' and scd__values is not null"
        ) }}
            as scd__delivered_values,
  {%- if backfill.overwritten %}
        {{ scd.scd_last_sql(backfill, 'scd__overwrites', is_stored) }} as scd__stored_overwrites,
  {%- endif %}
        {{ scd.scd_in_scope_sql(backfill, 'scd__stands') }} as scd__in_scope,
        {{ scd.scd_in_scope_sql(backfill, 'scd__stood') }} as scd__was_in_scope
    from scd__ordered
)
{%- endmacro %}


{#
  `scd__amended`. A known delivery in a period that was amended says what the history does. So does a key's absence that
  did not delete it, under an earlier config. A new delivery applies as it is.
#}
{% macro scd_amended_sql(backfill) -%}
  {%- set scd = dbt if dbt.scd_quote else fabricscd -%}
  {%- set held = backfill.by_key ~ ', scd__holder' -%}
  {%- set first = 'over (' ~ held ~ ' order by scd__row rows unbounded preceding)' -%}
  {%- set is_delivery = "scd__kind = 'delivery'" -%}
scd__sorted as (
    select *, {{ scd.scd_hash_or_blank_sql(scd.scd_with_seconds(backfill.checked, scd.scd_held_columns(backfill))) }}
        as scd__tracked,
        case
            when scd__stands = 0 or scd__kind = 'extra' then 0
            when scd__kind <> 'delivery'
                then case when scd__matched = 1 or scd__replaced = 1 and scd__from = scd__date then 0 else 1 end
            when scd__state <> 'missing' then 1
            when scd__matched = 1 and scd__was_in_scope = 0 then 1
            {{ 'else scd__in_scope' if backfill.deletes_missing else 'else scd__matched * scd__in_scope' }}
        end as scd__counts,
        case when {{ is_delivery }} and scd__changed = 0
            and (scd__in_amendment = 1 or scd__state = 'missing' and scd__was_in_scope = 1 and scd__stored = 1)
            then 1 else 0 end as scd__amended
    from {{ '(select *' ~ scd.scd_held_values_sql(backfill) ~ '\n        from scd__traced) as held'
        if backfill.inherited else 'scd__traced' }}
),
scd__amended as (
    select *, scd__changed * sign(scd__counts + scd__stood) as scd__disturbs,
        case when {{ is_delivery }} and scd__amended = 0 then scd__state
            when scd__stored = 1 then 'live' else 'missing' end as scd__own_state,
        case when scd__amended = 1 then first_value(scd__tracked) {{ first }} else scd__tracked end as scd__own_tracked,
  {%- if backfill.starts_at_once %}
        scd__date as scd__own_updated,
  {%- else %}
        case when scd__amended = 0 then {{ scd.scd_said_time_sql(backfill) }}
            when scd__stored = 1 then first_value(scd__updated) {{ first }} end
            as scd__own_updated,
  {%- endif %}
        case when scd__amended = 1 then scd__holder else scd__row end as scd__own_source,
  {%- if backfill.overwritten %}
        -- A stored value that none of its version's deliveries had was amended too.
        case when scd__changed = 0 and scd__stored = 1 and (
            scd__amended = 1 or left(scd__rules, 6) <> '{{ backfill.rules }}' or count(case when {{ is_delivery }}
                and scd__stood = 1 and scd__overwrites = scd__stored_overwrites then 1 end) over ({{ held }}) = 0
        ) then scd__holder else scd__row end as scd__own_overwriter
  {%- else %}
        scd__row as scd__own_overwriter
  {%- endif %}
    from scd__sorted
)
{%- endmacro %}


{#
  `scd__resumed`. The end of a corrected period is no delivery: the history only goes back to what had been delivered.
  So where that has changed, what `scd__resumes` there is the last delivery that stands, as it was delivered.
#}
{% macro scd_resumed_sql(backfill) -%}
  {%- set scd = dbt if dbt.scd_quote else fabricscd -%}
  {%- set counts = "scd__kind = 'delivery' and scd__counts = 1" -%}
  {%- set last = 'over (' ~ backfill.by_key ~ ', scd__deliveries order by scd__row rows unbounded preceding)' -%}
  {%- set as_delivered = {
    'state': 'scd__state', 'tracked': 'scd__tracked', 'source': 'scd__row', 'overwriter': 'scd__row',
    'updated': 'scd__date' if backfill.starts_at_once else 'scd__updated',
  } -%}
scd__resumed as (
    select *
  {%- for field, value in as_delivered.items() %},
        case when scd__resumes = 0 then scd__own_{{ field }}
            when scd__deliveries > 0 then first_value(
                case when scd__amended = 1 and scd__state = 'live' then {{ value }} else scd__own_{{ field }} end
            ) {{ last }}
            {{- " else 'missing'" if field == 'state' }} end as scd__final_{{ field }}
  {%- endfor %}
    from (
        select *, count(case when {{ counts }} then 1 end) {{ backfill.running }} as scd__deliveries,
            case when scd__kind <> 'delivery' and scd__counts = 1
                and abs(scd__values % 1000000000) = scd__delivered_values
                and {{ scd.scd_last_sql(backfill, 'scd__disturbs', counts ~ ' or scd__disturbs = 1') }} = 1
                then 1 else 0 end as scd__resumes
        from scd__amended
    ) as counted
)
{%- endmacro %}
