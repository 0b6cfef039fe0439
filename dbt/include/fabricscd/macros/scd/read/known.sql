{# Reading through the journal: what was known at a time, and the runs. #}

{# The snapshot's table as it stood at `known_at`. #}
{% macro scd_known(snapshot, known_at) -%}
  {%- if execute -%}
    {%- set scd = dbt if dbt.scd_quote else fabricscd -%}
    {%- set history = scd.scd_known_history(scd.scd_readable(snapshot), scd.scd_history_moment_sql(known_at)) -%}
(select * from {{ history.rows }})
  {%- endif -%}
{%- endmacro %}


{# The history that a reading macro is given, as it stood at `known_at` if that is given. #}
{% macro scd_readable_at(snapshot, known_at, needs_columns=false) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set history = scd.scd_readable(snapshot, needs_columns or known_at is not none) %}
  {{ return(history if known_at is none else scd.scd_known_history(history, scd.scd_history_moment_sql(known_at))) }}
{% endmacro %}


{# One row for each run that wrote the snapshot or its journal. #}
{% macro scd_runs(snapshot) -%}
  {%- if execute -%}
    {%- set scd = dbt if dbt.scd_quote else fabricscd -%}
    {%- set history = scd.scd_history(snapshot) -%}
    {%- set journal = scd.scd_current_journal(history, '`scd_runs`') if history.probe.exists
      else scd.scd_found_journal(history, [], false) -%}
    {%- set names = ['run', 'action', 'clock', 'invocation_id'] + scd.scd_run_counts() + ['versions', 'undone_by'] -%}
(select "{{ names | join('", "') }}" from {{ journal.runs }})
  {%- endif -%}
{%- endmacro %}


{#
  `scd_valid_at` with `known_at`. A condition can only choose among the rows that the table has now, so the query
  fails if a version that was known then has since been removed, moved or given other values.
#}
{% macro scd_known_valid_sql(history, prefix, time, known_at) -%}
  {%- set scd = dbt if dbt.scd_quote else fabricscd -%}
  {%- set known = scd.scd_known_history(history, known_at) -%}
  {%- if not known.journal -%}
({{ scd.scd_history_time_sql(history, 'valid_from', prefix) }} <= {{ known_at }} and {{ scd.scd_history_valid_sql(
  history, time, scd.scd_history_current_sql(history, prefix) ~ ' or '
    ~ scd.scd_history_time_sql(history, 'valid_to', prefix) ~ ' > ' ~ known_at, prefix
) }})
  {%- else -%}
(exists (
    select 1
    from (
        select {{ scd.scd_history_id_sql(history) }} as scd__id, scd__from, scd__to
        from {{ scd.scd_history_live_sql(known, []) }} as live
    ) as scd__known
    where scd__id = {{ scd.scd_history_id_sql(history, prefix ~ history.meta.scd_id.quoted) }}
        and scd__from = {{ scd.scd_history_time_sql(history, 'valid_from', prefix) }}
        and scd__from <= {{ time }} and ({{ time }} < scd__to or scd__to = {{ scd.scd_history_forever_sql() }})
)
    or {{ scd.scd_fail_if_restated_sql(history, known.journal, known_at) }} is not null)
  {%- endif -%}
{%- endmacro %}


{% macro scd_fail_if_restated_sql(history, journal, known_at) -%}
  {%- set scd = dbt if dbt.scd_quote else fabricscd -%}
  {%- set parts, id = [], scd.scd_history_id_sql(history) -%}
  {%- for column in history.data + [history.meta.scd_id, history.meta.valid_from] if column.type.family != 'other' -%}
    {%- do parts.append({'sql': column.quoted, 'type': column.type}) -%}
  {%- endfor -%}
  {%- set since = scd.scd_journal_since_sql(history, journal, scd.scd_first_run_after_sql(journal, known_at)) -%}
  {%- set message = 'scd_valid_at cannot give what was known of ' ~ history.name ~ ' from its present rows. Join to '
    ~ 'scd_known(snapshot, known_at) in place of the snapshot, and leave out known_at. Versions restated since: ' -%}
(
    select {{ scd.scd_fail_if_sql('count(*) > 0', message, 'count(*)') }}
    from (
        select {{ scd.scd_hash_sql(parts) }} as scd__version from {{ since }} as saved where scd__kind = 'before'
        except
        select {{ scd.scd_hash_sql(parts) }} from {{ history.table }}
        where {{ id }} in (select {{ id }} from {{ since }} as saved)
    ) as restated
)
{%- endmacro %}
