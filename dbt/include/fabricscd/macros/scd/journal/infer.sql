{#
  A history from before the journal counts as a delivery at each version's start, again at its `updated_at` if that
  lies inside it, and as a delete at each end that nothing follows. These are *inferred* once, and then stored like
  any other.
#}

{#
  A query for the deliveries that `versions` stand for, as entries with the runs of their versions. `versions` follows
  FROM, and has the journal's columns. A state of a version that no longer stands gives only its start.
#}
{% macro scd_inferred_deliveries_sql(history, journal, versions) -%}
  {%- set scd = dbt if dbt.scd_quote else fabricscd -%}
  {%- set history, settings = scd.scd_history_in(history, journal, versions), history.settings -%}
  {%- set rules = "'" ~ scd.scd_rules_mark(history, history.data) ~ "*'" -%}
  {%- set deleted = scd.scd_inferred_delete_sql(settings) -%}
select
  {%- for column in journal.columns %}
    {%- if column.target == history.meta.updated_at.quoted and column.type.family == 'moment' %}
        case when scd__step = 'start' and scd__deleted = 0 then {{ column.target }}
            else cast(scd__begins as {{ column.type.sql }}) end as {{ column.target }},
    {%- else %}
        {{ column.target }},
    {%- endif %}
  {%- endfor %}
        scd__run, scd__until, {{ scd.scd_entry_fields_sql({
          'type': "'delivery'", 'at': 'scd__dated', 'from': "case when scd__step <> 'move' then scd__begins end",
          'state': "case when scd__step = 'move' then 'missing' when scd__step = 'end' or scd__deleted = 1 then "
            ~ deleted ~ " else 'live' end",
          'rules': rules, 'untracked': "'" ~ scd.scd_untracked_marks(history, history.data) ~ "'",
        }) }}
    from (
        select *,
            case scd__step when 'start' then scd__start when 'again' then scd__own else scd__end end as scd__begins,
            case when scd__step = 'start' then scd__date when scd__step = 'again' then scd__own
                when scd__step = 'move' then scd__next_date
                when scd__end > scd__date then scd__end else dateadd(microsecond, 1, scd__date) end as scd__dated
        from {{ scd.scd_neighboured_versions_sql(history) }} as neighboured
        cross join (
            select 'start' as scd__step union all select 'again' union all select 'end' union all select 'move'
        ) as steps
        where scd__start <= {{ scd.scd_time_sql(history.probe.horizon) }} and (
            scd__step = 'start' and (scd__start < scd__end or scd__end is null and scd__next is null)
            or scd__until is null and scd__deleted = 0 and (
                scd__step = 'end' and scd__start < scd__end and (scd__next is null or scd__next > scd__end)
  {%- if settings.extract_time %}
                or scd__step = 'move' and scd__next = scd__end and scd__next_scope <> scd__scope
  {%- else %}
                or scd__step = 'again' and scd__date < scd__own and {{ scd.scd_is_inside_sql(history) }}
  {%- endif %}
            )
        )
    ) as stepped
    where scd__dated <= {{ scd.scd_time_sql(history.probe.horizon) }}
{%- endmacro %}


{# The state of the delivery that a delete stands for. #}
{% macro scd_inferred_delete_sql(settings) %}
  {{ return("'missing'" if settings.extract_time and not settings.deleted_when else "'flagged'") }}
{% endmacro %}


{# The versions, each with the `scd__date` of its delivery, and the start, date and scope of the next. #}
{% macro scd_neighboured_versions_sql(history) -%}
  {%- set scd = dbt if dbt.scd_quote else fabricscd -%}
  {%- set order = scd.scd_history_over_sql(history.key + [{'alias': 'scd__until'}], 'scd__start') -%}
  {%- set scope = scd.scd_journal_parts(scd.scd_scope_columns(history), 'quoted') -%}
(
        select *, lead(scd__start) {{ order }} as scd__next, lead(scd__date) {{ order }} as scd__next_date,
            lead(scd__scope) {{ order }} as scd__next_scope
        from (
            select *, {{ scd.scd_inferred_date_sql(history) }} as scd__date
            from (
                select {{ history.columns | join(', ', 'quoted') }}, scd__run, scd__until,
  {%- for part in history.key %}
                    {{ part.sql }} as {{ part.alias }},
  {%- endfor %}
                    {{ scd.scd_history_time_sql(history, 'valid_from') }} as scd__start,
                    case when scd__state = 'closed'
                        then {{ scd.scd_history_time_sql(history, 'valid_to') }} end as scd__end,
                    {{ scd.scd_history_deleted_sql(history) }} as scd__deleted,
                    {{ scd.scd_stored_updated_at_sql(history) }} as scd__own,
                    {{ scd.scd_hash_sql(scope) if scope else "''" }} as scd__scope
                from {{ history.rows }}
            ) as timed
        ) as dated
    )
{%- endmacro %}


{#
  When a version was delivered: at its start, unless that is `first_valid_from` or its extract has a date of its own.
#}
{% macro scd_inferred_date_sql(history) -%}
  {%- set scd = dbt if dbt.scd_quote else fabricscd -%}
  {%- set settings = history.settings -%}
  {%- set column = not scd.scd_starts_at_once(history)
    and scd.scd_find_alias(history, settings.extract_time, history.data) -%}
  {%- set date = column and scd.scd_instant_sql(column.quoted, column.type) -%}
case
  {%- if date %}
                when scd__deleted = 0 and {{ scd.scd_within_a_day_sql('scd__start', date) }} then {{ date }}
  {%- endif %}
                when scd__start = {{ scd.scd_time_sql(settings.first_valid_from or '1900-01-01') }}
                    and scd__start < scd__own
                    and {{ scd.scd_is_inside_sql(history) }} then scd__own
                else scd__start
            end
{%- endmacro %}


{% macro scd_is_inside_sql(history) -%}
  {%- set scd = dbt if dbt.scd_quote else fabricscd -%}
scd__own < coalesce(scd__end, {{ scd.scd_time_sql(history.probe.horizon) }})
{%- endmacro %}


{# The columns of `delete_scope`, or those named in `names`, that the history has. Only extracts have a scope. #}
{% macro scd_scope_columns(history, names=none) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set columns = [] %}
  {% for name in (scd.scd_layout(history).scope if names is none else names) %}
    {% do columns.append(scd.scd_find_alias(history, name, history.data)) %}
  {% endfor %}
  {{ return(columns | select | list) }}
{% endmacro %}


{# A query for the dates of `rows`, which have `scd__at` and the columns of `scope`, as new entries in this `state`. #}
{% macro scd_date_entries_sql(journal, scope, rows, state) -%}
  {%- set scd = dbt if dbt.scd_quote else fabricscd -%}
  {%- set names = scope | map(attribute='quoted') | list -%}
select
  {%- for column in journal.columns %}
        {{ column.target if column.target in names else scd.scd_null_sql(column.type) ~ ' as ' ~ column.target }},
  {%- endfor %}
        {{ scd.scd_entry_fields_sql({'type': "'extract'", 'state': state, 'at': 'scd__at'}) }}
    from {{ rows }}
{%- endmacro %}


{# A query for the inferred `deliveries` and, if they come from extracts, their dates. #}
{% macro scd_with_inferred_dates_sql(history, journal, deliveries) -%}
  {%- set scd = dbt if dbt.scd_quote else fabricscd -%}
  {%- set scope = scd.scd_scope_columns(scd.scd_history_in(history, journal, '')) -%}
  {%- set names = (scope | map(attribute='quoted') | list + ['scd__at']) | join(', ') -%}
  {%- set dates = '(select distinct ' ~ names ~ ' from (' ~ deliveries ~ ') as inferred) as dates' -%}
select {{ journal.columns | join(', ', 'target') }}, {{ scd.scd_entry_fields_sql(scd.scd_same_fields()) }}
    from ({{ deliveries }}) as inferred
  {%- if history.settings.extract_time %}
    union all
    {{ scd.scd_date_entries_sql(journal, scope, dates, "'inferred'") }}
  {%- endif -%}
{%- endmacro %}
