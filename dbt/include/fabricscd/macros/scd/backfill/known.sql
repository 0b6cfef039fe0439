{#
  What is known already, as far as new deliveries can bear on it. For each key that runs from its *anchor*, the last
  delivery before them that started a version, to the first such one after them, or to the end unless a change is local.
#}

{# CTEs that end in `scd__known`, the journal's deliveries around the times in `dated`. `scd__anchor` is that start. #}
{% macro scd_known_sql(backfill, dated) -%}
  {%- set scd = dbt if dbt.scd_quote else fabricscd -%}
  {%- set parts = scd.scd_reach_parts(backfill) | map(attribute='alias') | list -%}
  {%- set starts = "known.scd__state = 'live' and known.scd__from is not null" -%}
  {%- set scope = scd.scd_hash_columns_sql(backfill.scope, 'known.') if backfill.can_change_scope -%}
-- The first and the last time that was delivered.
scd__reach as (
    select {{ (parts + ['min(scd__at) as scd__low, max(scd__at) as scd__high']) | join(', ') }}
    from {{ dated }}
    {{ 'group by ' ~ parts | join(', ') if parts else 'having count(*) > 0' }}
),
-- The deliveries that started a version just before and after, for each key{{ ' that stays in one scope' if scope }}.
scd__bounds as (
    select known.{{ backfill.key_aliases | join(', known.') }},
  {%- for time in ('at', 'from') %}
        max(case when {{ starts }} and known.scd__at < scd__low
            then known.scd__{{ time }} end) as scd__first_{{ time }},
        min(case when {{ starts ~ ' and known.scd__at > scd__high' if backfill.is_local else '1 = 0' }}
            then known.scd__{{ time }} end) as scd__last_{{ time }}{{ ',' if loop.first }}
  {%- endfor %}
    from {{ scd.scd_journal_deliveries_sql(backfill) }} as known
    join scd__reach as reach on {{ scd.scd_all_match_sql(scd.scd_reach_parts(backfill), 'known', 'reach') or '1 = 1' }}
    group by known.{{ backfill.key_aliases | join(', known.') }}
  {%- if scope %}
    having min({{ scope }}) = max({{ scope }})
  {%- endif %}
),
scd__known as (
    select {{ scd.scd_delivery_sql(backfill, dict(scd.scd_unmarked(), anchor='scd__first_from'), 'known.') }}
    from {{ scd.scd_journal_deliveries_sql(backfill) }} as known
    {{ scd.scd_within_bounds_sql(backfill, 'known') }}
    where (scd__first_at is null or known.scd__at >= scd__first_at)
        and (scd__last_at is null or known.scd__at <= scd__last_at)
)
{%- endmacro %}


{# What a delivery bears on: its key in a change log, and all keys of its scope in an extract. #}
{% macro scd_reach_parts(backfill) %}
  {{ return(backfill.key if not backfill.extract else [] if backfill.can_change_scope else backfill.scope) }}
{% endmacro %}


{% macro scd_within_bounds_sql(backfill, alias) -%}
  {%- set scd = dbt if dbt.scd_quote else fabricscd -%}
join scd__reach as reach on {{ scd.scd_all_match_sql(scd.scd_reach_parts(backfill), alias, 'reach') or '1 = 1' }}
    left join scd__bounds as bounds on {{ scd.scd_all_match_sql(backfill.key, alias, 'bounds') }}
{%- endmacro %}


{# A derived table of the deliveries that stand in the journal, or its entries of other `types`, in the plan's terms. #}
{% macro scd_journal_deliveries_sql(backfill, types=['delivery']) -%}
  {%- set scd = dbt if dbt.scd_quote else fabricscd -%}
  {%- set recorded = scd.scd_history_in(backfill.history, backfill.journal, '') -%}
  {%- set id = recorded.meta.scd_id -%}
  {%- set rows -%}
select {{ scd.scd_journal_values_sql(backfill, backfill.carried) }},
            {{ scd.scd_history_time_sql(recorded, 'updated_at') }} as scd__recorded,
            scd__type, scd__at, scd__state, scd__entry, scd__from, scd__rules,
    {%- if not backfill.extract %}
        {{ scd.scd_value_as_sql(id.quoted, id.type, scd.scd_tag_type(backfill), 'scd__tag') }},
    {%- endif %}
        {{ scd.scd_named_sql(scd.scd_known_untracked_sql(backfill), 'scd__untracked') }}
    from {{ scd.scd_standing_sql(backfill.journal, types) }}
  {%- endset -%}
  {%- set updated = 'scd__at' if backfill.starts_at_once
    else "case scd__state when 'live' then " ~ scd.scd_own_updated_at_sql(backfill)
    ~ "\n            when 'flagged' then " ~ scd.scd_to_precision_sql(backfill, 'scd__recorded') ~ ' end' -%}
(
        {{ scd.scd_with_expressions_sql(rows, scd.scd_key_expressions(backfill) + [updated ~ ' as scd__updated']) }}
    )
{%- endmacro %}


{# A select list that reads the plan's `columns` from the journal. #}
{% macro scd_journal_values_sql(backfill, columns) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set items = [] %}
  {% for column in columns %}
    {% set kept = column.stored and backfill.journal.columns | selectattr('name', 'eq', column.stored.name) | first %}
    {% do items.append(scd.scd_value_as_sql(kept and kept.target, kept and kept.type, column.type, column.alias)) %}
  {% endfor %}
  {{ return(items | join(', ')) }}
{% endmacro %}


{# A stored row's `updated_at`, from its own columns as the config now reads them, or else the `scd__recorded` one. #}
{% macro scd_own_updated_at_sql(backfill) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set time, recorded = backfill.time, scd.scd_to_precision_sql(backfill, 'scd__recorded') %}
  {% if not time.inputs or time.inputs | select('in', backfill.overwritten) | list %}
    {{ return(recorded) }}
  {% endif %}
  {% set raw, type = (time.column.alias, time.column.type) if time.column else (time.expression, time.type) %}
  {{ return(scd.scd_own_or_recorded_sql(backfill, raw, type, recorded)) }}
{% endmacro %}


{# A derived table of the stored versions, in the plan's terms. #}
{% macro scd_stored_versions_sql(backfill) -%}
  {%- set scd = dbt if dbt.scd_quote else fabricscd -%}
  {%- set history, values = backfill.history, [] -%}
  {%- for column in backfill.carried -%}
    {%- do values.append(scd.scd_named_sql(column.prior, column.alias)) -%}
  {%- endfor -%}
  {%- set values = values + [
    backfill.meta.scd_id.prior ~ ' as scd__id', scd.scd_history_time_sql(history, 'updated_at') ~ ' as scd__recorded'
  ] -%}
  {%- set updated = 'scd__from' if backfill.starts_at_once else scd.scd_own_updated_at_sql(backfill) -%}
(
        select *, {{ (scd.scd_key_expressions(backfill) + [updated ~ ' as scd__updated']) | join(', ') }}
        from {{ scd.scd_history_versions_sql(history, [], values, false, scd.scd_time_sql(none)) }} as source_data
    )
{%- endmacro %}


{# `scd__versions`: those within the same bounds. An `extra` one is open, but not its key's last. #}
{% macro scd_known_versions_sql(backfill) -%}
  {%- set scd = dbt if dbt.scd_quote else fabricscd -%}
scd__versions as (
    select stored.*,
        case when scd__to is null and row_number() over (
            partition by stored.{{ backfill.key_aliases | join(', stored.') }}
            order by scd__from desc, case when scd__to is null then 0 else 1 end, scd__deleted, scd__id
        ) > 1 then 1 else 0 end as scd__is_extra
    from {{ scd.scd_stored_versions_sql(backfill) }} as stored
    {{ scd.scd_within_bounds_sql(backfill, 'stored') }}
    where (scd__first_from is null or scd__to is null or scd__to > scd__first_from)
        and (scd__last_from is null or scd__from <= scd__last_from or scd__from <= scd__last_at)
)
{%- endmacro %}


{# The cut-off of the last prune, as `scd__pruned`, to go after a table. #}
{% macro scd_pruned_join_sql(backfill) -%}
  {%- set scd = dbt if dbt.scd_quote else fabricscd -%}
cross join (select max(pruned_before) as scd__pruned from {{ scd.scd_known_runs_sql(backfill) }}) as pruning
{%- endmacro %}


{# What to read the runs from. Before a dry run, the journal may not have been started. #}
{% macro scd_known_runs_sql(backfill) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set journal = backfill.journal %}
  {% set has_runs = journal.exists
    and (journal.rows == journal.entries or not journal.before or journal.before.exists) %}
  {{ return(
    journal.runs if has_runs else '(select 0 as run, ' ~ scd.scd_time_sql(none) ~ ' as pruned_before) as no_runs'
  ) }}
{% endmacro %}
