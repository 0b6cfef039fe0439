{#
  `scd_changes` with `recorded_since`: the changes that differ from those known at that time, and a `retract` for each
  that is no more. Both are read from the journal. Before that began, nothing was known.
#}
{% macro scd_recorded_changes_sql(history, since, until, compared, recorded_since) -%}
  {%- set scd = dbt if dbt.scd_quote else fabricscd -%}
  {%- set journal = scd.scd_readable_journal(history, '`recorded_since`') if history.probe.exists
    else scd.scd_fit_journal(history, scd.scd_found_journal(history)) -%}
  {%- set journal = dict(journal, rows=scd.scd_entries_sql(history, journal) if journal.exists else journal.entries) -%}
  {%- set key = scd.scd_history_parts(history, history.unique_key, true) -%}
  {%- set shaped = scd.scd_history_in(history, journal, '') -%}
  {%- set shown = scd.scd_shown_columns(shaped, ['scd_id']) -%}
  {%- for column in compared -%}
    {%- do shown.append(dict(column, quoted=scd.scd_quote('previous_' ~ column.name))) -%}
  {%- endfor -%}
  {%- set recorded_at = '(select max(clock) from ' ~ journal.runs ~ ') as scd_recorded_at' -%}
  {%- if recorded_since | string | trim | lower == 'null' -%}
    {%- set versions = '(select *, ' ~ scd.scd_history_forever_sql() ~ ' as scd__cut from '
      ~ scd.scd_standing_sql(journal, 'version') ~ ') as stood' -%}
(select scd_change, scd_changed_at, {{ recorded_at }}, {{ shown | join(', ', 'quoted') }}
from {{ scd.scd_changes_of_sql(dict(shaped, rows=scd.scd_stood_sql(shaped, versions)), since, until, compared) }}
    as changes)
  {%- else -%}
    {%- set side = scd.scd_unseen_column('scd__is_present') -%}
    {%- set sided = dict(shaped, columns=shaped.columns + [side], data=shaped.data + [side]) -%}
    {%- set states = scd.scd_stood_sql(
      sided, scd.scd_both_states_sql(shaped, key, journal, scd.scd_history_moment_sql(recorded_since))
    ) -%}
    {%- set sided = dict(sided, rows=states, key=shaped.key + [{'sql': side.quoted, 'alias': 'scd__side'}]) -%}
    {%- set one_change = 'over (partition by ' ~ key | join(', ', 'sql')
      ~ ', scd_changed_at order by scd__is_present)' -%}
(select case when scd__is_present = 1 then scd_change else 'retract' end as scd_change,
    scd_changed_at, {{ recorded_at }},
    {{ shown | join(', ', 'quoted') }}
from (
    select *, lag(scd__row) {{ one_change }} as scd__row_then, lead(scd__is_present) {{ one_change }} as scd__stays
    from (
        select *, concat(scd_change, {{ scd.scd_hash_sql(scd.scd_journal_parts(shown, 'quoted')) }}) as scd__row
        from {{ scd.scd_changes_of_sql(sided, since, until, compared) }} as changes
    ) as hashed
) as paired
where scd__is_present = 0 and scd__stays is null
    or scd__is_present = 1 and (scd__row_then is null or scd__row_then <> scd__row))
  {%- endif -%}
{%- endmacro %}


{#
  To go after FROM: the versions as they stood at `time`, with `scd__is_present` 0, and as they stand. Only those are
  read that touch the span of a key in which some version has changed since. What that cuts off, it cuts off on both
  sides.
#}
{% macro scd_both_states_sql(history, key, journal, time) -%}
  {%- set scd = dbt if dbt.scd_quote else fabricscd -%}
  {%- set start, forever, tests = scd.scd_history_time_sql(history, 'valid_from'), scd.scd_history_forever_sql(), [] -%}
  {%- set end = "case when scd__state = 'open' then " ~ forever ~ ' else '
    ~ scd.scd_history_time_sql(history, 'valid_to') ~ ' end' -%}
  {%- set then = '(select case when scd__time is null or scd__last_run < scd__first_run then -1 '
    ~ 'else scd__last_run end as scd__then'
    ~ '\n        from ' ~ scd.scd_run_at_sql(journal, time) ~ ' as run_at) as known_run' -%}
  {%- set stood, stands = scd.scd_stands_sql('scd__then'), scd.scd_stands_sql() -%}
(
    select *, {{ forever }} as scd__cut
    from {{ journal.rows }}
    join (
        select
  {%- for part in key %} {{ part.sql }} as scd__changed{{ loop.index }},
    {%- do tests.append(scd.scd_matches_sql('scd__changed' ~ loop.index, part.sql, part.type)) %}
  {%- endfor %}
            min({{ start }}) as scd__low, max({{ end }}) as scd__high, max(scd__then) as scd__then
        from {{ journal.rows }}
        cross join {{ then }}
        where scd__type = 'version'
            and ({{ stands }} and scd__run > scd__then or scd__until is not null and {{ stood }})
        group by {{ key | join(', ', 'sql') }}
    ) as spans on {{ tests | join(' and ') }}
    cross join (select 0 as scd__is_present union all select 1) as sides
    where scd__type = 'version' and {{ start }} <= scd__high and {{ end }} >= scd__low
        and (scd__is_present = 1 and {{ stands }} or scd__is_present = 0 and {{ stood }})
) as stood
{%- endmacro %}
