{# Reading through the journal: what was known at a time, and the runs. #}

{# The snapshot's table as it stood at `known_at`. #}
{% macro scd_known(snapshot, known_at, estimate=false) -%}
  {%- set scd = dbt if dbt.scd_quote else fabricscd -%}
  {%- if execute -%}
(select * from {{ scd.scd_readable_at(snapshot, known_at, estimate, true, true).rows }})
  {%- endif -%}
{%- endmacro %}


{# The history that a reading macro is given, as it stood at `known_at` if that is given or `is_required`. #}
{% macro scd_readable_at(snapshot, known_at, estimate, needs_columns=false, is_required=false) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set history = scd.scd_readable(snapshot, needs_columns or known_at is not none) %}
  {% if estimate is not boolean %}
    {% do scd.scd_refuse('`estimate` must be true or false, not `' ~ estimate ~ '`.') %}
  {% elif known_at is none and not is_required %}
    {{ return(history) }}
  {% endif %}
  {% set known, written = scd.scd_known_history(history, scd.scd_history_moment_sql(known_at), estimate),
    scd.scd_written_time(known_at) %}
  {% do scd.scd_check_known_at(history, known.journal, written) if known.journal and written and not estimate %}
  {{ return(known) }}
{% endmacro %}


{# A time that is written out can be refused while the model compiles. Any other fails in its query. #}
{% macro scd_check_known_at(history, journal, time) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set row = scd.scd_fetch(
    'select scd__last_run, scd__first_run, cast(scd__pruned as varchar(40)) as pruned, '
    ~ 'cast(clock as varchar(40)) as began'
    ~ '\nfrom ' ~ scd.scd_run_at_sql(journal, scd.scd_time_sql(time)) ~ ' as run_at\njoin '
    ~ journal.runs ~ ' on run = scd__first_run;'
  )[0] %}
  {% set is_early = row['scd__last_run'] < row['scd__first_run'] and not scd.scd_starts_at_the_clock(history) %}
  {% if is_early or time < (scd.scd_time_text(row['pruned']) or '') %}
    {% do scd.scd_refuse(
      '`known_at` is ' ~ scd.scd_short_time(time) ~ ', but the journal of ' ~ history.label
      ~ (' begins at ' ~ scd.scd_short_time(row['began']) if is_early
        else ' was pruned up to ' ~ scd.scd_short_time(row['pruned']))
      ~ '. Give a later time. Or add `estimate=true` for a guess, '
      ~ 'in which each version counts as known from its own start.'
    ) %}
  {% endif %}
{% endmacro %}


{# One row for each run that wrote the snapshot or its journal. #}
{% macro scd_runs(snapshot) -%}
  {%- set scd = dbt if dbt.scd_quote else fabricscd -%}
  {%- if execute -%}
    {%- set history = scd.scd_history(snapshot) -%}
    {%- set journal = scd.scd_readable_journal(history, '`scd_runs`') if history.probe.exists
      else scd.scd_found_journal(history) -%}
    {%- set names = ['run', 'action', 'clock', 'invocation_id'] + scd.scd_run_counts() + ['versions', 'undone_by'] -%}
(select "{{ names | join('", "') }}" from {{ journal.runs }})
  {%- endif -%}
{%- endmacro %}


{# `scd_valid_at` with `known_at`. A condition can only choose among the table's rows, so those must never change. #}
{% macro scd_known_valid_sql(history, alias, time, known_at) -%}
  {%- set scd = dbt if dbt.scd_quote else fabricscd -%}
  {%- set prefix = alias ~ '.' -%}
  {%- if history.probe.exists and (scd.scd_wants_journal(history) or not scd.scd_starts_at_the_clock(history)) -%}
    {%- set open, close, snapshot = '{' ~ '{ ', ' }' ~ '}', "ref('" ~ history.name ~ "')" -%}
    {%- do scd.scd_refuse(
      '`scd_valid_at` cannot tell what was known of ' ~ history.label
      ~ ' from its present rows. Join to its journal: `join '
      ~ open ~ 'scd_known(' ~ snapshot ~ ', known_at)' ~ close ~ ' as ' ~ alias ~ ' on ... and '
      ~ open ~ 'scd_valid_at(' ~ snapshot ~ ", '" ~ alias ~ "', time)" ~ close ~ '`.', true
    ) -%}
  {%- endif -%}
  {%- set is_open = scd.scd_history_current_sql(history, prefix) ~ ' or '
    ~ scd.scd_history_time_sql(history, 'valid_to', prefix) ~ ' > ' ~ known_at -%}
({{ scd.scd_history_time_sql(history, 'valid_from', prefix) }} <= {{ known_at }}
    and {{ scd.scd_history_valid_sql(history, time, is_open, prefix) }})
{%- endmacro %}
