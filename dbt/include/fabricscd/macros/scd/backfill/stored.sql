{#
  The history's side of the timeline. Each stored version, and each gap after one, is matched with the delivery that
  started it. Where there is none, or their values differ, the history was amended: by hand, a repair or a correction.
#}

{#
  CTEs that end in `scd__placed`: the deliveries, versions and gaps of the keys that have news, each at its
  `scd__date`.
#}
{% macro scd_matched_rows_sql(backfill) -%}
  {%- set scd = dbt if dbt.scd_quote else fabricscd -%}
  {%- set same_start = 'over (' ~ backfill.by_key ~ ', scd__from, scd__is_instant)' -%}
  {%- set of_key = 'over (' ~ backfill.by_key ~ ')' -%}
  {%- set columns = backfill.columns | reject('in', backfill.overwritten) | list -%}
  {%- set filled = ' + ' ~ scd.scd_is_filled_sql(backfill) if backfill.gained else '' -%}
{{ scd.scd_stream_sql(backfill) }},
-- Match each version and gap with the delivery that has its start.
scd__starts as (
    select *, max(case when scd__kind = 'delivery' then scd__at end) {{ same_start }} as scd__delivered_at,
        max(case when {{ scd.scd_is_stored_sql() }} then coalesce(scd__to, {{ scd.scd_history_forever_sql() }}) end)
            {{ same_start }} as scd__stored_to,
        case when min(scd__values) {{ same_start }} = max(scd__values) {{ same_start }} then 1 else 0 end as scd__agrees
    from (
        select *, case when scd__from is null or scd__kind = 'extra' then null when scd__state <> 'live' then 0
            else {{ scd.scd_md5_number_sql(scd.scd_hashed_text_sql(scd.scd_unfilled_parts(backfill, columns)),
                'bigint') }} end
                as scd__values
        from scd__stream
    ) as summed
),
scd__matched as (
    select *, case when scd__values is null or scd__matched = 1 and scd__agrees = 1 then 0 else 1 end as scd__amends
    from (
        select *, case when scd__values is not null and
            {{ 'scd__delivered_at < scd__stored_to' if backfill.starts_at_once
              else 'scd__delivered_at is not null and scd__stored_to is not null' }} then 1 else 0 end as scd__matched
        from scd__starts
    ) as met
),
-- A key whose new deliveries only repeat the one before needs nothing, unless its history was amended.
scd__touched as (
    select *
    from (
        select *, max(scd__changed{{ filled }}) {{ of_key }} as scd__any_change,
            max(scd__anchor) {{ of_key }} as scd__floor,
            max(scd__changed * scd__news + scd__amends{{ filled }}) {{ of_key }} as scd__any_news,
            max(case when scd__kind = 'extra' then 1 else 0 end) {{ of_key }} as scd__has_extras
        from scd__matched
    ) as flagged
    where scd__any_change > 0 and scd__any_news + scd__has_extras > 0
),
{{ scd.scd_dated_sql(backfill) }}
{%- endmacro %}


{% macro scd_is_stored_sql() -%}
scd__kind in ('version', 'gap')
{%- endmacro %}


{#
  `scd__stream`: the deliveries, and the versions and gaps in the same shape. Overlaps and future times are `tangled`.
#}
{% macro scd_stream_sql(backfill) -%}
  {%- set scd = dbt if dbt.scd_quote else fabricscd -%}
  {%- set start, no_time = 'case when scd__is_gap = 1 then scd__to else scd__from end', scd.scd_time_sql(none) -%}
  {%- set stored = dict(scd.scd_unrecorded(backfill, true), **{
    'at': no_time, 'from': start, 'updated': "case when scd__is_gap + scd__deleted = 0 then scd__updated end",
    'state': "case when scd__is_gap = 1 then 'gap' when scd__deleted = 1 then 'marker' else 'live' end",
  }) -%}
scd__stream as (
    {{ scd.scd_streamed_deliveries_sql(backfill) }}
    union all
    select {{ scd.scd_delivery_sql(dict(backfill, extract=none), stored) }},
        case when scd__is_gap = 1 then 'gap' when scd__is_extra = 1 then 'extra' else 'version' end,
        1, 1, 0, 0, 0,
        case when scd__is_gap = 0 then scd__to end, scd__id, scd__recorded, 0,
        case when scd__to <= scd__from or scd__to > scd__next
  {%- if backfill.starts_at_once %}
            or coalesce(scd__to, scd__from) > {{ scd.scd_time_sql(backfill.probe.horizon) }}
  {%- endif %} then 1 else 0 end
    from (
        select *, lead(scd__from) over ({{ backfill.by_key }}, scd__is_extra order by scd__from) as scd__next
        from scd__versions
    ) as versions
    cross join (select 0 as scd__is_gap union all select 1) as kinds
    where scd__is_gap = 0 or scd__to is not null and (scd__next is null or scd__next > scd__to)
)
{%- endmacro %}


{#
  The deliveries' part of that. A key that returns at the very time of its delete leaves no gap in the history, so
  such a delete `scd__is_instant`, and brings its own.
#}
{% macro scd_streamed_deliveries_sql(backfill) -%}
  {%- set scd = dbt if dbt.scd_quote else fabricscd -%}
  {%- set no_time = scd.scd_time_sql(none) -%}
  {%- set gap = {
    'state': "case when scd__is_gap = 1 then 'gap' else scd__state end",
    'entry': 'case when scd__is_gap = 0 then scd__entry end',
  } -%}
select {{ scd.scd_delivery_sql(backfill, gap) }},
        case when scd__is_gap = 1 then 'gap' else 'delivery' end as scd__kind,
        scd__stood, sign(scd__stands + scd__is_gap) as scd__stands,
        case when scd__is_gap = 0 and scd__stood <> scd__stands then 1 else 0 end as scd__changed,
        scd__repeats, scd__news,
        {{ no_time }} as scd__to, {{ scd.scd_null_sql(backfill.meta.scd_id.type) }} as scd__id,
        {{ no_time }} as scd__recorded, scd__is_instant, 0 as scd__tangled
  {%- if backfill.starts_at_once %}
    from (select *, 0 as scd__is_instant, 0 as scd__is_gap from scd__deliveries) as deliveries
  {%- else %}
    from (
        select *,
            case when scd__state <> 'live' and count(case when scd__state = 'live' then scd__from end)
                over ({{ backfill.by_key }}, scd__from) > 0 then 1 else 0 end as scd__is_instant
        from scd__deliveries
    ) as deliveries
    cross join (select 0 as scd__is_gap union all select 1) as kinds
    where scd__is_gap <= scd__is_instant
  {%- endif -%}
{%- endmacro %}


{#
  `scd__placed`. A version or gap takes the date of its delivery, or else its own start. Where versions start before or
  after their extracts, that is kept between the dates of its neighbours; it then `scd__trails` the earlier one's rows.
#}
{% macro scd_dated_sql(backfill) -%}
  {%- set scd = dbt if dbt.scd_quote else fabricscd -%}
  {%- set date = 'case when ' ~ scd.scd_is_stored_sql() ~ ' and scd__matched = 1 then scd__delivered_at end' -%}
scd__placed as (
    select *,
        case when scd__kind = 'delivery' then scd__at when scd__matched = 1 then scd__delivered_at
  {%- if backfill.starts_at_once %}
            else scd__from end as scd__date,
        0 as scd__trails
    from scd__touched
  {%- else %}
            when scd__from <= scd__earlier then scd__earlier when scd__from > scd__later then scd__later
            else scd__from end as scd__date,
        case when scd__kind <> 'delivery' and scd__matched = 0 and scd__from <= scd__earlier then 1
            else 0 end as scd__trails
    from (
        select *,
            max({{ date }}) over ({{ backfill.by_key }} order by scd__from rows unbounded preceding) as scd__earlier,
            min({{ date }}) over ({{ backfill.by_key }} order by scd__from desc rows unbounded preceding) as scd__later
        from scd__touched
    ) as between_dates
  {%- endif %}
)
{%- endmacro %}
