{# The history as it stood before a run: for each id, what the first run since then saved, or else what is there now. #}

{# A derived table of the first such entries. `run` is SQL for the run's number; NULL gives none. #}
{% macro scd_journal_since_sql(history, journal, run) -%}
  {%- set id = (dbt if dbt.scd_quote else fabricscd).scd_history_id_sql(history) -%}
(
        select *
        from (
            select *, min(scd__run) over (partition by {{ id }}) as scd__first_run
            from {{ journal.entries }}
            where scd__kind in ('before', 'added') and scd__run >= {{ run }}
        ) as since
        where scd__run = scd__first_run
    )
{%- endmacro %}


{# A query for the versions before `run`, with `scd__state`: open or closed. #}
{% macro scd_versions_before_sql(history, journal, run) -%}
  {%- set scd = dbt if dbt.scd_quote else fabricscd -%}
  {%- set id = history.meta.scd_id.quoted -%}
  {%- set names = scd.scd_history_columns(history) | map(attribute='quoted') | join(', ') -%}
select {{ names }}, {{ scd.scd_state_sql(history) }} as scd__state
    from {{ history.table }} as versions
    where not exists (
        select 1 from {{ journal.entries }} as later
        where later.scd__kind in ('before', 'added') and later.scd__run >= {{ run }}
            and {{ scd.scd_history_id_sql(history, 'later.' ~ id) }}
                = {{ scd.scd_history_id_sql(history, 'versions.' ~ id) }}
    )
    union all
    select {{ names }}, scd__state
    from {{ scd.scd_journal_since_sql(history, journal, run) }} as saved
    where scd__kind = 'before'
{%- endmacro %}


{% macro scd_first_run_after_sql(journal, time) -%}
(select min(run) from {{ journal.runs }} where run > 1 and clock > {{ time }})
{%- endmacro %}


{#
  The history with `rows` as they stood at `time`, which is SQL for an instant, and the `journal` that tells, if any.
  What the first run found or loaded counts as known from its own start, and so do the rows of a unit test.
#}
{% macro scd_known_history(history, time) %}
  {% set scd, settings = dbt if dbt.scd_quote else fabricscd, history.settings %}
  {% set starts_at_the_clock = history.strategy == 'check'
    and not (history.updated_at or settings.first_valid_from or settings.overwrite or scd.scd_wants_journal(history)) %}
  {% set journal = scd.scd_current_journal(history, '`known_at`')
    if history.probe.exists and not starts_at_the_clock else none %}
  {% if journal %}
    {% set versions = scd.scd_versions_before_sql(history, journal, scd.scd_first_run_after_sql(journal, time)) %}
    {% set cut = 'case when (select min(clock) from ' ~ journal.runs ~ ' where run = 1) <= ' ~ time
      ~ ' then ' ~ scd.scd_history_forever_sql() ~ ' else ' ~ time ~ ' end' %}
  {% else %}
    {% set versions, cut = 'select *, ' ~ scd.scd_state_sql(history) ~ ' as scd__state from ' ~ history.rows, time %}
  {% endif %}
  {% set rows = scd.scd_stood_sql(history, versions, cut) ~ ' as known' %}
  {{ return(dict(history, rows=rows, settled=true, journal=journal)) }}
{% endmacro %}


{# A derived table of `versions`, the open ones with the present sentinel, less what starts or ends after `cut`. #}
{% macro scd_stood_sql(history, versions, cut=none) -%}
  {%- set scd = dbt if dbt.scd_quote else fabricscd -%}
  {%- set end = history.meta.valid_to -%}
(
    select
  {%- for column in history.probe.columns or scd.scd_history_columns(history) %}
    {%- if column.name == end.name %}
        case when scd__state = 'open' or {{ scd.scd_history_time_sql(history, 'valid_to') }} > scd__cut
            then cast({{ scd.scd_time_sql(history.probe.sentinel) }} as {{ end.type.sql }}) else {{ end.quoted }}
        end as {{ end.quoted }}
    {%- else %}
        {{ column.quoted }}
    {%- endif %}{{ ',' if not loop.last }}
  {%- endfor %}
    from (
    {{ versions }}
    ) as stood
    cross join (select {{ cut or scd.scd_history_forever_sql() }} as scd__cut) as limits
    where {{ scd.scd_history_time_sql(history, 'valid_from') }} <= scd__cut
)
{%- endmacro %}
