{#
  For extracts, the same `scd__deliveries` as for a change log. The journal holds a key's row only where it differs from
  the extract before, and `missing` where an extract is the first to lack it. So around the applied dates, these CTEs
  spell out what each extract said.
#}
{% macro scd_extract_deliveries_sql(backfill) -%}
  {%- set scd = dbt if dbt.scd_quote else fabricscd -%}
  {%- if backfill.probe.exists -%}
{{ scd.scd_known_sql(backfill, backfill.tables.extracts ~ ' where scd__applied = 1') }},
{{ scd.scd_known_versions_sql(backfill) }},
{% endif -%}
{{ scd.scd_extract_rows_sql(backfill) }},
{{ scd.scd_extract_said_sql(backfill) }},
{{ scd.scd_extract_decisions_sql(backfill) }},
-- A delivery repeats the one before if it has the same values under the same config.
scd__deliveries as (
    select {{ scd.scd_delivery_sql(backfill) }}, scd__stood, scd__stands, scd__repeats,
        case when scd__repeats = 0 or scd__stands = 0 then 1 else scd__insists end as scd__news
    from (
        select *, case when scd__content = lag(scd__content, 1, 'missing') over (
            {{ backfill.by_scope }}, scd__stands order by scd__at
        ) then 1 else 0 end as scd__repeats
        from (select *, {{ scd.scd_remembered_sql(backfill) }} as scd__content from scd__decided) as summed
    ) as chained
)
{%- endmacro %}


{# Text for all that the journal remembers of an extract's row. #}
{% macro scd_remembered_sql(backfill) -%}
  {%- set scd = dbt if dbt.scd_quote else fabricscd -%}
  {%- set columns = scd.scd_remembered_columns(backfill) -%}
case when scd__state = 'missing' then 'missing'
            else concat(scd__rules, scd__untracked, {{ 'scd__updated, ' if backfill.time }}
                case when scd__state = 'live' then {{ scd.scd_hash_or_blank_sql(columns) }} else 'flagged' end) end
{%- endmacro %}


{#
  `scd__rows`: the applied rows, the known deliveries, and a copy of each known row for the dates near an applied one.
#}
{% macro scd_extract_rows_sql(backfill) -%}
  {%- set scd = dbt if dbt.scd_quote else fabricscd -%}
  {%- set rows = scd.scd_with_moves_sql(backfill, scd.scd_delivered_sql(backfill)) -%}
  {%- set copy = dict(scd.scd_unrecorded(backfill), at='dates.scd__at') -%}
  {%- do copy.update({'updated': 'dates.scd__at'}) if backfill.starts_at_once -%}
{{ scd.scd_moving_keys_sql(backfill) ~ ',\n' if backfill.can_change_scope -}}
scd__rows as (
    select {{ scd.scd_delivery_sql(backfill, {}, 'listed.') }}, scd__moves, 0 as scd__stood
    from {{ rows }} as listed
    {{ scd.scd_date_join_sql(backfill) }}
    where dates.scd__applied = 1
  {%- if backfill.probe.exists %}
    union all
    select {{ scd.scd_delivery_sql(backfill) }}, scd__moves, 1
    from {{ scd.scd_with_moves_sql(backfill, 'scd__known') }} as listed
    union all
    select {{ scd.scd_delivery_sql(backfill, copy, 'listed.') }}, scd__moves, 1
    from (
        select *, lead(scd__at) over ({{ backfill.by_scope }} order by scd__at) as scd__until
        from {{ scd.scd_with_moves_sql(backfill, 'scd__known') }} as known
    ) as listed
    {{ scd.scd_date_join_sql(
      backfill, 'dates.scd__at > listed.scd__at and (scd__until is null or dates.scd__at < scd__until)'
    ) }}
    where scd__state <> 'missing' and dates.scd__recorded > 0
        and dates.scd__applied + dates.scd__follows + dates.scd__precedes{{ ' + scd__moves'
          if backfill.can_change_scope }} > 0
  {%- endif %}
)
{%- endmacro %}


{# Joins the rows `listed` to the extracts of their scope. #}
{% macro scd_date_join_sql(backfill, condition='dates.scd__at = listed.scd__at') -%}
  {%- set scd = dbt if dbt.scd_quote else fabricscd -%}
join {{ backfill.tables.extracts }} as dates on {{ condition }}
  {{- '\n        and ' ~ scd.scd_all_match_sql(backfill.scope, 'listed', 'dates') if backfill.scope }}
{%- endmacro %}


{# `scd__moving`: the keys that have been in several scopes. Their rows are spelled out for every date. #}
{% macro scd_moving_keys_sql(backfill) -%}
  {%- set key = backfill.key_aliases | join(', ') -%}
  {%- set aliases = (backfill.key_aliases + backfill.scope_aliases) | unique(true) | join(', ') -%}
scd__moving as (
    select {{ key }}, 1 as scd__moves
    from (
        select distinct {{ aliases }} from {{ backfill.tables.delivered }}
        {{ 'union select ' ~ aliases ~ ' from scd__known' if backfill.probe.exists }}
    ) as scopes
    group by {{ key }}
    having count(*) > 1
)
{%- endmacro %}


{% macro scd_with_moves_sql(backfill, rows) -%}
  {%- set scd = dbt if dbt.scd_quote else fabricscd -%}
  {%- if backfill.can_change_scope -%}
(
        select given.*, coalesce(moving.scd__moves, 0) as scd__moves
        from {{ rows }} as given
        left join scd__moving as moving on {{ scd.scd_all_match_sql(backfill.key, 'given', 'moving') }}
    )
  {%- else -%}
(select *, 0 as scd__moves from {{ rows }} as given)
  {%- endif -%}
{%- endmacro %}


{#
  `scd__said`: those rows, each with the `scd__fate` of its date, and `missing` where the next extract lacks the key.
  A version that the deliveries do not account for, as after an edit by hand, must end too. So each key of the history
  that a new extract lacks gets a `scd__spare` one.
#}
{% macro scd_extract_said_sql(backfill) -%}
  {%- set scd = dbt if dbt.scd_quote else fabricscd -%}
  {%- set delivery, no_time = scd.scd_delivery_sql(backfill), scd.scd_time_sql(none) -%}
  {%- set missing = dict(scd.scd_unrecorded(backfill, true), at='dates.scd__at', state="'missing'", updated=no_time) -%}
scd__chained as (
    select listed.*, dates.scd__verdict as scd__fate, dates.scd__next,
        case when dates.scd__replaces = 1 then 1 - scd__stood else scd__stood end as scd__stays
    from scd__rows as listed
    left {{ scd.scd_date_join_sql(backfill) }}
),
scd__said as (
    select {{ delivery }}, scd__moves, scd__stood, scd__fate, 0 as scd__spare from scd__chained
    union all
    select {{ scd.scd_delivery_sql(backfill, missing, 'listed.') }}, scd__moves,
        1 - dates.scd__replaces, dates.scd__verdict, 0
    from (
        select *, lead(scd__at) over ({{ backfill.by_scope }} order by scd__at) as scd__again
        from scd__chained where scd__stays = 1
    ) as listed
    {{ scd.scd_date_join_sql(backfill, 'dates.scd__at = listed.scd__next') }}
    where scd__state <> 'missing' and dates.scd__applied + dates.scd__follows > 0
        and (scd__again is null or scd__again > dates.scd__at)
  {%- if backfill.probe.exists and backfill.deletes_missing %}
    union all
    select {{ scd.scd_delivery_sql(backfill, missing, 'listed.') }}, 0, 1 - dates.scd__replaces, dates.scd__verdict, 1
    from scd__versions as listed
    {{ scd.scd_date_join_sql(backfill, 'dates.scd__at >= scd__from and (scd__to is null or dates.scd__at < scd__to)') }}
    left join {{ backfill.tables.delivered }} as delivered
        on delivered.scd__at = dates.scd__at and {{ scd.scd_all_match_sql(backfill.key, 'listed', 'delivered') }}
    where scd__deleted = 0 and (
        dates.scd__verdict in ('new', 'late') and delivered.scd__at is null
            and (dates.scd__follows = 0 or dates.scd__previous < scd__from)
        or dates.scd__replaces = 0 and dates.scd__follows = 1
    )
  {%- endif %}
)
{%- endmacro %}


{#
  `scd__decided`. An applied extract replaces the known one key by key: a row that comes again the same stays as it
  was.
#}
{% macro scd_extract_decisions_sql(backfill) -%}
  {%- set scd = dbt if dbt.scd_quote else fabricscd -%}
  {%- set delivery = scd.scd_delivery_sql(backfill) -%}
  {%- if not backfill.probe.exists -%}
scd__decided as (select {{ delivery }}, scd__stood, 1 as scd__stands, scd__moves as scd__insists from scd__said)
  {%- else -%}
    {%- set same = backfill.by_scope ~ ', scd__at' -%}
    {%- set is_known, is_offered = 'scd__stood > scd__spare', 'scd__stood + scd__spare = 0' -%}
    {%- set more = ',\n                row_number() over (' ~ same ~ ' order by scd__spare) as scd__place'
      ~ scd.scd_offered_values_sql(backfill, same, is_known, is_offered) -%}
-- Compare each new delivery with the known one of its key and time.
scd__compared as (
    select *, {{ scd.scd_rivals_differ_sql(same) }} as scd__differs
    from {{ scd.scd_rivals_sql(
      backfill, 'scd__said', same, is_known, is_offered,
      scd.scd_said_sql(backfill, scd.scd_remembered_columns(backfill)), more
    ) }}
),
scd__decided as (
    select {{ scd.scd_delivery_sql(backfill, scd.scd_filled_in(backfill)) }},
        case when scd__state = 'missing' and scd__olds = 0 and scd__fate = 'corrected' then 1 else scd__stood end
            as scd__stood,
        case
            when scd__stood = 0 then 1
            when scd__fate = 'withdrawn' then 0
            when scd__fate = 'corrected' and (scd__differs = 1 or scd__offers = 0 and scd__state <> 'missing') then 0
            else 1
        end as scd__stands,
        case when scd__moves + scd__spare > 0 then 1 else 0 end as scd__insists
    from scd__compared
    where scd__spare = 1 and scd__place = 1 or scd__spare = 0
        and (scd__stood = 1 or scd__fate <> 'filled' and (scd__olds = 0 or scd__differs = 1))
)
  {%- endif -%}
{%- endmacro %}
