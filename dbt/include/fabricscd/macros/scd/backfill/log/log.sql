{#
  A change log's rows become deliveries, at most one for each key and time. Most rows are deliveries as they come.
  The journal keeps any other *apart*, as an entry of type `row`: one that lost a tie, a delete that is deferred, and
  all under `sequence_by` or `carry_forward`. Their deliveries are *derived*, anew when their key has news.

  On the way, each row has a delivery's fields and these:
    scd__origin  new, if this run brought it. From the journal: a `direct` or a `derived` delivery; a `row`; or a
                 `former` one, which was kept under other settings and now only tells a repeat. From a truncate: a
                 `truncate` that ends a key's rows, or one that ends a `stored` version
    scd__state   live or flagged. A row may also be `whole`, if NULL is a value in it; `deferred`, a delete that waits
                 until `scd__from`; `undone`, one that a later row replaced; or a `truncate`
    scd__fate    a new row is `new`, `ties` with a known one, `replaces` one, or is ignored as `pruned` or `unknown`.
                 A known one may be `replaced` or `undone`
    scd__counts  1 if it takes part in what is derived
    scd__at      when it counted, which `sequence_by` may have put after its own time, `scd__updated`
#}

{#
  The work table `log`: the rows that change anything. One that `scd__adds` a delivery has that at `scd__date`. One
  that `scd__ends` is a known delivery. `scd__adds_row` and `scd__ends_row` say the same of the entries of rows.
#}
{% macro scd_log_table_sql(backfill) -%}
  {%- set scd = dbt if dbt.scd_quote else fabricscd -%}
  {%- set log = scd.scd_log(backfill) -%}
  {%- set ctes = [
    log.settings.truncated_when and scd.scd_truncates_sql(log),
    scd.scd_log_news_sql(log) if log.probe.exists else scd.scd_first_log_rows_sql(log),
    log.settings.truncated_when and scd.scd_truncated_keys_sql(log),
    scd.scd_log_order_sql(log, 'scd__truncated' if log.settings.truncated_when else 'scd__news'),
    log.partial and scd.scd_carried_rows_sql(log),
    scd.scd_derived_sql(log, 'scd__carried' if log.partial else 'scd__ranked'),
    scd.scd_log_decisions_sql(log),
  ] -%}
{{ scd.scd_work_table_sql(log, 'log', ctes, '*', 'scd__decided
where scd__adds + scd__ends + scd__adds_row + scd__ends_row + ' ~ scd.scd_is_filled_sql(log) ~ ' > 0
    or scd__verdict is not null or scd__fault is not null') }}
{%- endmacro %}


{# The backfill, with the fields of a row. `seconds` hold the values that `carry_forward` gives. #}
{% macro scd_log(backfill) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set fields = [
    'at', 'updated', 'nanos', 'state', 'entry', 'from', 'rules', 'untracked', 'filled' if backfill.gained, 'origin',
  ] | select | list %}
  {{ return(dict(
    backfill, read_fields=fields, fields=fields + ['fate', 'counts', 'next_time', 'known_until', 'first_news'],
    seconds=scd.scd_second_columns(backfill.partial, 'carried'), by_part=backfill.by_key ~ ', scd__counts',
  )) }}
{% endmacro %}


{# Whether a row has an effect even if it loses a tie, or may come to. #}
{% macro scd_keeps_each_row(backfill) %}
  {{ return(backfill.sequence_by != [] or backfill.partial != []) }}
{% endmacro %}


{# Whether several rows of a key can share a time. #}
{% macro scd_has_ties(log) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {{ return(scd.scd_row_order(log) | length > 1 or scd.scd_row_flags(log) != {}) }}
{% endmacro %}


{#
  `scd__derived`: the `rows` from their key's first news on, each with whether it is `scd__apart`. A derived delivery
  and the row that now gives one for its time are `scd__same` if they agree.
#}
{% macro scd_derived_sql(log, rows) -%}
  {%- set scd = dbt if dbt.scd_quote else fabricscd -%}
  {%- set same, is_known = log.by_key ~ ', scd__date', "scd__origin = 'derived'" -%}
  {%- set is_offered = 'scd__wins * scd__apart = 1' -%}
  {%- set is_whole = is_offered ~ ' and not ' ~ scd.scd_lacks_sql('scd__untracked', log.gained) if log.gained -%}
  {%- set said = "concat(case when scd__state in ('live', 'whole') then 'live' end, "
    ~ scd.scd_said_sql(log, scd.scd_with_seconds(scd.scd_remembered_columns(log), log.seconds)) ~ ')' -%}
  {%- set marked -%}
(
                select *, case
                    when scd__origin in ('row', 'truncate'{{ ", 'new'" if scd.scd_keeps_each_row(log) }}) then 1
                    when scd__origin in ('new', 'direct') and (scd__wins = 0 or scd__date <> scd__at) then 1
                    else 0 end as scd__apart
                from {{ rows }}
                where scd__first_news is null or scd__date >= scd__first_news or scd__at >= scd__first_news
            ) as marked
  {%- endset -%}
scd__derived as (
  {%- if scd.scd_derives_anew(log) %}
    select *, sign(scd__olds * scd__offers) - {{ scd.scd_rivals_differ_sql(same) }} as scd__same
    from {{ scd.scd_rivals_sql(
      log, marked, same, is_known, is_offered, said,
      scd.scd_offered_values_sql(log, same, is_known, is_whole, log.seconds)
    ) }}
  {%- else %}
    select *, 0 as scd__same from {{ marked }}
  {%- endif %}
)
{%- endmacro %}


{# Whether the journal may hold deliveries that were derived under this config. #}
{% macro scd_derives_anew(log) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {{ return(log.probe.exists and (scd.scd_has_ties(log) or log.partial != [])) }}
{% endmacro %}


{# `scd__decided`: what each row does to the deliveries and to the journal, and its verdict for the result line. #}
{% macro scd_log_decisions_sql(log) -%}
  {%- set scd = dbt if dbt.scd_quote else fabricscd -%}
  {%- set given = scd.scd_filled_in(log) if scd.scd_derives_anew(log) else {} -%}
  {%- set is_redone = "scd__origin = 'row' and (scd__time <> scd__at or scd__fate = 'undone' or "
    ~ scd.scd_is_filled_sql(log) ~ ' = 1)' -%}
scd__decided as (
    select {{ scd.scd_delivery_sql(dict(log, fields=log.read_fields | reject('in', ('state', 'origin'))), given) }},
  {%- for column in log.seconds.values() %}
        {{ column.alias }},{{ ' scd__unchanged, scd__is_completed,' if loop.last }}
  {%- endfor %}
        cast(scd__origin as varchar(8)) as scd__origin, scd__time, scd__date, scd__clock, scd__apart, scd__hides,
        cast(case when scd__fate = 'undone' then 'undone' when scd__clock is not null then 'deferred'
            when scd__origin = 'direct' and scd__state = 'live' then 'whole' else scd__state end as varchar(8))
                as scd__state,
        case when scd__apart = 1 then scd__wins * (1 - scd__same) when scd__origin <> 'direct' then scd__wins
            else 0 end as scd__adds,
        case scd__origin when 'direct' then scd__apart when 'derived' then 1 - scd__same else 0 end as scd__ends,
        case when scd__fate in ('replaced', 'pruned', 'unknown') then 0 when {{ is_redone }} then 1
            when scd__origin in ('new', 'direct') then scd__apart else 0 end as scd__adds_row,
        case when {{ is_redone }} or scd__origin in ('row', 'former') and scd__fate = 'replaced' then 1
            else 0 end as scd__ends_row,
        cast({{ scd.scd_log_verdict_sql(log) }} as varchar(9)) as scd__verdict,
        cast({{ scd.scd_backwards_sql() if log.sequence_by else 'null' }} as varchar(9)) as scd__fault
    from scd__derived
)
{%- endmacro %}


{% macro scd_log_verdict_sql(log) -%}
  {%- set scd = dbt if dbt.scd_quote else fabricscd -%}
case
            when scd__origin <> 'new' then null
            when scd__fate in ('pruned', 'unknown') then scd__fate
  {%- if not scd.scd_keeps_each_row(log) %}
            when scd__counts > scd__wins and scd__clock is null then 'outranked'
  {%- endif %}
            when scd__fate in ('replaces', 'ties') and scd__clock is null then 'corrected'
            when scd__time < scd__known_until then 'late'
            else 'new'
        end
{%- endmacro %}
