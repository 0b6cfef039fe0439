{# The history as it stood at a time. #}

{#
  The history with `rows` as the last run at or before `time` left them. Before the journal's first run, or without one,
  each version can only count as known from its own start. That is refused unless it is exact, as where versions start
  at the run's clock, or the user asks for an `estimate`. The rows of a unit test count so too.
#}
{% macro scd_known_history(history, time, estimate=false) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set by_start = estimate or scd.scd_starts_at_the_clock(history) %}
  {% set found = scd.scd_find_journal(history) if scd.scd_wants_journal(history) else scd.scd_found_journal(history) %}
  {% if not found.exists and (by_start or not history.probe.exists) %}
    {% set state = 'case when ' ~ scd.scd_history_open_sql(history) ~ " then 'open' else 'closed' end as scd__state" %}
    {% set versions = '(select *, ' ~ state ~ ', ' ~ time ~ ' as scd__cut from ' ~ history.rows ~ ') as stood' %}
    {{ return(dict(history, rows=scd.scd_stood_sql(history, versions), settled=true)) }}
  {% endif %}
  {% set history = history if history.probe.exists else scd.scd_history_by_journal(history, found) %}
  {% set journal = scd.scd_readable_journal(history, '`known_at`', found) %}
  {% set versions -%}
(
    select * from {{ scd.scd_entries_sql(history, journal) }}
    cross join {{ scd.scd_known_run_sql(history, journal, time, by_start, estimate) }} as known_run
    where scd__type = 'version' and {{ scd.scd_stands_sql('scd__known_run') }}
) as stood
  {%- endset %}
  {% set shaped = scd.scd_history_in(history, journal, '') %}
  {{ return(dict(shaped, rows=scd.scd_stood_sql(shaped, versions), journal=journal)) }}
{% endmacro %}


{# Whether versions start at the run's clock, and never change. #}
{% macro scd_starts_at_the_clock(history) %}
  {% set settings = history.settings %}
  {{ return(history.strategy == 'check'
    and not (history.updated_at or settings.first_valid_from or settings.overwrite or settings.extract_time)) }}
{% endmacro %}


{# A derived table of one row: the last run at or before `time`, when the journal began, and when it was pruned. #}
{% macro scd_run_at_sql(journal, time) -%}
(
        select scd__time, max(pruned_before) as scd__pruned,
            coalesce(min(case when clock > scd__time then run end) - 1, max(run)) as scd__last_run,
            max(case when run = 1 or action = 'start' then run end) as scd__first_run
        from {{ journal.runs }}
        cross join (select {{ time }} as scd__time) as given
        group by scd__time
    )
{%- endmacro %}


{#
  The same with the `scd__known_run` to read, and the `scd__cut` after which nothing was known. It fails for a guess.
#}
{% macro scd_known_run_sql(history, journal, time, by_start, estimate) -%}
  {%- set scd = dbt if dbt.scd_quote else fabricscd -%}
  {%- set advice = '. `estimate=true` gives a guess. The time was ' -%}
  {%- set early = 'known_at is before the first run in the journal of ' ~ history.name ~ advice -%}
  {%- set pruned = 'known_at is before the time to which the journal of ' ~ history.name ~ ' was pruned' ~ advice -%}
  {%- set is_early = 'scd__last_run < scd__first_run' -%}
(
        select coalesce(
  {%- if not by_start %}
            {{ scd.scd_fail_if_sql(is_early, early, 'scd__time') }},
  {%- endif %}
  {%- if not estimate %}
            {{ scd.scd_fail_if_sql('scd__time < scd__pruned', pruned, 'scd__time') }},
  {%- endif %}
            case when {{ is_early }} then scd__first_run end, scd__last_run
        ) as scd__known_run,
            case when {{ is_early }} or scd__time is null then scd__time
                else {{ scd.scd_history_forever_sql() }} end as scd__cut
        from {{ scd.scd_run_at_sql(journal, time) }} as run_at
    )
{%- endmacro %}


{# To go after FROM: `versions`, the open ones with the present sentinel, less what starts or ends after `scd__cut`. #}
{% macro scd_stood_sql(history, versions) -%}
  {%- set scd = dbt if dbt.scd_quote else fabricscd -%}
  {%- set end = history.meta.valid_to -%}
(
    select
  {%- for column in history.columns %}
    {%- if column.name == end.name %}
        case when scd__state = 'open' or {{ scd.scd_history_time_sql(history, 'valid_to') }} > scd__cut
            then cast({{ scd.scd_time_sql(history.probe.sentinel) }} as {{ end.type.sql }}) else {{ end.quoted }}
        end as {{ end.quoted }}
    {%- else %}
        {{ column.quoted }}
    {%- endif %}{{ ',' if not loop.last }}
  {%- endfor %}
    from {{ versions }}
    where {{ scd.scd_history_time_sql(history, 'valid_from') }} <= scd__cut
) as known
{%- endmacro %}
