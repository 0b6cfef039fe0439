{# What erase and prune remove from a journal. Nothing else removes anything. #}

{#
  Removes the entries of the keys in the table `requests`, or blanks their `columns`. `tests` match each part of a key.
  A blanked column is no longer tracked in those deliveries, so the same row again does not bring its value back.
#}
{% macro scd_journal_erase_sql(history, journal, requests, tests, columns) -%}
  {%- set scd, marks = dbt if dbt.scd_quote else fabricscd, [] -%}
  {%- for column in columns %}{% do marks.append(scd.scd_column_mark(column)) %}{% endfor -%}
  {%- set conditions = [
    scd.scd_entries_of_former_key_sql(history, journal.entries, requests, tests) if tests | length > 1,
    scd.scd_is_requested_sql(requests, tests),
  ] -%}
  {%- for theirs in conditions | select -%}
    {%- if columns -%}
update {{ journal.entries }} set {{ columns | join(' = null, ', 'target') }} = null,
    scd__untracked = {{ 'replace(replace(' * marks | length }}scd__untracked
      {%- for mark in marks %}, '?{{ mark }}', ''), '{{ mark }}', ''){% endfor %} + '{{ marks | join }}'
    {%- else -%}
delete from {{ journal.entries }}
    {%- endif %}
where scd__type not in ('extract', 'truncate') and {{ theirs }};
{% endfor -%}
{{ scd.scd_forget_scopes_sql(history, journal) }}
{%- endmacro %}


{% macro scd_is_requested_sql(requests, tests) -%}
exists (select 1 from {{ requests }} where {{ tests | join(' and ') }})
{%- endmacro %}


{#
  An entry from before the key gained a part has NULL there. Such a state of a version is told by its id, and such a
  delivery, which was set aside, by the other parts.
#}
{% macro scd_entries_of_former_key_sql(history, entries, requests, tests) -%}
  {%- set scd, loosely = dbt if dbt.scd_quote else fabricscd, [] -%}
  {%- set id, exactly = scd.scd_history_id_sql(history), scd.scd_is_requested_sql(requests, tests) -%}
  {%- set in_some = '(' ~ tests | join(' or ') ~ ')' -%}
  {%- for part, test in zip(history.key, tests) -%}
    {%- do loosely.append('(' ~ test ~ ' or ' ~ part.sql ~ ' is null)') -%}
  {%- endfor -%}
scd__until is not null and ({{ history.key | join(' is null or ', 'sql') }} is null)
    and {{ scd.scd_is_requested_sql(requests, loosely) }}
    and (scd__type <> 'version' and {{ scd.scd_is_requested_sql(requests, loosely + [in_some]) }}
        or {{ id }} in (select {{ id }} from {{ entries }} where scd__type = 'version' and {{ exactly }}))
{%- endmacro %}


{# Removes the extracts' dates whose scope, under this config or an earlier one, has a value that no delivery has. #}
{% macro scd_forget_scopes_sql(history, journal) -%}
  {%- set scd = dbt if dbt.scd_quote else fabricscd -%}
  {%- set names = scd.scd_layout(history).scope -%}
  {%- set query = 'select distinct layout from ' ~ journal.runs ~ ' where layout is not null;' -%}
  {%- for row in (scd.scd_fetch(query) if journal.before.exists and not journal.before.is_old else []) -%}
    {%- do names.extend(fromjson(row['layout']).scope) -%}
  {%- endfor -%}
  {%- for column in scd.scd_scope_columns(scd.scd_history_in(history, journal, ''), names) | unique(true, 'name') -%}
delete from {{ journal.entries }}
where scd__type = 'extract' and {{ column.quoted }} is not null and {{ column.quoted }} not in (
    select {{ column.quoted }} from {{ journal.entries }}
    where scd__type = 'delivery' and {{ column.quoted }} is not null
);
{% endfor -%}
{%- endmacro %}


{#
  Statements that remove what no answer from the time `before` on rests on, once the history's pruned versions have
  ended in the journal: the entries that were ended by then, the versions that had ended, and the older deliveries.
#}
{% macro scd_journal_prune_sql(history, journal, before) -%}
  {%- set scd = dbt if dbt.scd_quote else fabricscd -%}
  {%- set time, shaped = scd.scd_time_sql(before), scd.scd_history_in(history, journal, '') -%}
delete from {{ journal.entries }}
where scd__until in (select run from {{ journal.runs }} where clock <= {{ time }})
    or scd__until is not null and scd__state = 'closed'
        and {{ scd.scd_history_time_sql(shaped, 'valid_to') }} < {{ time }};
delete from {{ journal.entries }}
where scd__entry in (
    {{ scd.scd_pruned_deliveries_sql(shaped, journal, time) }}
    union all
    {{ scd.scd_pruned_dates_sql(shaped, journal, time) }}
);
{{ scd.scd_prune_rows_sql(shaped, journal, time) }}
{{ scd.scd_forget_scopes_sql(history, journal) }}
{%- endmacro %}


{#
  A live key keeps its last delivery before `time`, and the one that started its version. So does a flagged delete in
  extracts with `updated_at`, which tells a later extract's old row from a new one.
#}
{% macro scd_pruned_deliveries_sql(history, journal, time) -%}
  {%- set scd = dbt if dbt.scd_quote else fabricscd -%}
  {%- set of_key, is_event = 'over (partition by ' ~ history.key | join(', ', 'sql') ~ ')', 'scd__from is not null' -%}
  {%- set lasts = "scd__state = 'live'" if scd.scd_starts_at_once(history) else "scd__state <> 'missing'" -%}
select scd__entry
    from (
        select scd__entry, scd__at,
            max(case when {{ scd.scd_stands_sql() }} then scd__at end) {{ of_key }} as scd__last,
            max(case when {{ scd.scd_stands_sql() }} and {{ is_event }} then scd__at end) {{ of_key }}
                as scd__last_event,
            max(case when {{ scd.scd_stands_sql() }} and {{ is_event }} and {{ lasts }} then scd__at end) {{ of_key }}
                as scd__last_kept
        from {{ journal.entries }}
        where scd__type = 'delivery' and scd__at < {{ time }} and (scd__from is null or scd__from < {{ time }})
    ) as older
    where scd__at < scd__last and scd__at <> scd__last_event
        or scd__at <= scd__last and (scd__last_kept is null or scd__last_kept < scd__last_event)
{%- endmacro %}


{#
  A change log keeps only the rows of the deliveries that are left. Nothing can be derived from them any more, so those
  deliveries stand as they are, but for a delete that is deferred past `time`.
#}
{% macro scd_prune_rows_sql(history, journal, time) -%}
  {%- set tag = history.meta.scd_id.quoted -%}
delete from {{ journal.entries }}
where scd__entry in (
    select scd__entry
    from (
        select scd__entry, scd__type, count(case when scd__type = 'delivery' then 1 end)
            over (partition by {{ history.key | join(', ', 'sql') }}, scd__at) as scd__deliveries
        from {{ journal.entries }}
        where scd__type in ('delivery', 'row', 'truncate') and scd__at < {{ time }}
    ) as older
    where scd__type = 'truncate' or scd__deliveries = 0
);
update {{ journal.entries }} set {{ tag }} = stuff({{ tag }}, 2, 6, 'direct')
where scd__type in ('delivery', 'row') and left({{ tag }}, 1) = '+' and left({{ tag }}, 7) <> '+direct'
    and case when scd__state = 'deferred' then scd__from else scd__at end < {{ time }};
{%- endmacro %}


{# Each scope keeps its last date before `time`. #}
{% macro scd_pruned_dates_sql(history, journal, time) -%}
  {%- set scd = dbt if dbt.scd_quote else fabricscd -%}
  {%- set scope = scd.scd_scope_columns(history) | join(', ', 'quoted') -%}
select scd__entry
    from (
        select scd__entry, scd__at,
            max(case when {{ scd.scd_stands_sql() }} then scd__at end)
                over ({{ 'partition by ' ~ scope if scope }}) as scd__last
        from {{ journal.entries }}
        where scd__type = 'extract' and scd__at < {{ time }}
    ) as older
    where scd__at < scd__last
{%- endmacro %}
