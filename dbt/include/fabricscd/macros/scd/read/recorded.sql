{#
  `scd_changes` with `recorded_since`: the changes that differ from those known at that time, and a `retract` for each
  that is no more. Only the keys that runs have touched since are read. Before the journal began, nothing was known.
#}
{% macro scd_recorded_changes_sql(history, since, until, compared, recorded_since) -%}
  {%- set scd = dbt if dbt.scd_quote else fabricscd -%}
  {%- set journal = scd.scd_current_journal(history, '`recorded_since`') if history.probe.exists
    else scd.scd_found_journal(history, [], false) -%}
  {%- set time = scd.scd_history_moment_sql(recorded_since) -%}
  {%- set run = scd.scd_first_run_after_sql(journal, time) -%}
  {%- set had_begun = '(select count(*) from ' ~ journal.runs ~ ' where run = 1 and clock <= ' ~ time ~ ')' -%}
  {%- set keys = scd.scd_touched_keys_sql(history, journal, run, had_begun) -%}
  {%- set then = scd.scd_stood_sql(history, scd.scd_versions_before_sql(history, journal, run)) ~ ' as stood' -%}
  {%- set shown, parts = scd.scd_shown_columns(history, ['scd_id']), [] -%}
  {%- for column in compared -%}
    {%- do shown.append(dict(column, quoted=scd.scd_quote('previous_' ~ column.name))) -%}
  {%- endfor -%}
  {%- for column in shown if column.type.family != 'other' -%}
    {%- do parts.append({'sql': column.quoted, 'type': column.type}) -%}
  {%- endfor -%}
  {%- set one_change = 'over (partition by ' ~ history.key | map(attribute='sql') | join(', ')
    ~ ', scd_changed_at order by scd__is_present)' -%}
(select case when scd__is_present = 1 then scd_change else 'retract' end as scd_change, scd_changed_at,
    (select max(clock) from {{ journal.runs }}) as scd_recorded_at,
    {{ shown | map(attribute='quoted') | join(', ') }}
from (
    select *, lag(scd__row) {{ one_change }} as scd__row_then, lead(scd__is_present) {{ one_change }} as scd__stays
    from (
  {%- for state in [dict(history, rows=then, settled=true), history] %}
    {%- set touched = dict(state, rows=scd.scd_rows_of_keys_sql(history, state.rows, keys)) %}
        select *, {{ loop.index0 }} as scd__is_present, concat(scd_change, {{ scd.scd_hash_sql(parts) }}) as scd__row
        from {{ scd.scd_changes_of_sql(touched, since, until, compared) }} as changes
        {{ 'where ' ~ had_begun ~ ' > 0\n        union all' if loop.first }}
  {%- endfor %}
    ) as stacked
) as paired
where scd__is_present = 0 and scd__stays is null
    or scd__is_present = 1 and (scd__row_then is null or scd__row_then <> scd__row))
{%- endmacro %}


{#
  A derived table of the keys of the versions that `run` or a later one touched, or of all keys unless it `had_begun`.
#}
{% macro scd_touched_keys_sql(history, journal, run, had_begun) -%}
  {%- set id, parts = (dbt if dbt.scd_quote else fabricscd).scd_history_id_sql(history), [] -%}
  {%- for part in history.key -%}
    {%- do parts.append(part.sql ~ ' as ' ~ part.alias) -%}
  {%- endfor -%}
(
    select {{ parts | join(', ') }} from {{ journal.entries }} where scd__kind = 'before' and scd__run >= {{ run }}
    union
    select {{ parts | join(', ') }} from {{ history.table }}
    where {{ id }} in (select {{ id }} from {{ journal.entries }} where scd__kind = 'added' and scd__run >= {{ run }})
    union
    select {{ parts | join(', ') }} from {{ history.table }} where {{ had_begun }} = 0
)
{%- endmacro %}


{# Those of `rows` that have one of `keys`, to go after FROM. #}
{% macro scd_rows_of_keys_sql(history, rows, keys) -%}
  {%- set scd = dbt if dbt.scd_quote else fabricscd -%}
(
    select * from {{ rows }}
    where exists (
        select 1 from {{ keys }} as scd__keys
        where {% for part in scd.scd_history_parts(history, history.unique_key, true) -%}
          {{ ' and ' if not loop.first }}{{ scd.scd_matches_sql('scd__keys.' ~ part.alias, part.sql, part.type) }}
        {%- endfor %}
    )
) as of_keys
{%- endmacro %}
