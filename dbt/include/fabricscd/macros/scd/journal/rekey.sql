{# The deliveries after a change of the key or of `delete_scope`. #}

{#
  After the key or the scope has gained a part, each delivery that lacks it reads it from its version. One that has no
  version is set aside, and each date of an extract holds for every new scope.
#}
{% macro scd_rekey(history, journal, before, log) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set shaped, old, new = scd.scd_history_in(history, journal, ''), journal.last.layout, scd.scd_layout(history) %}
  {% set gained, former = [], scd.scd_present_names(shaped, old.key + old.scope) %}
  {% for column in shaped.data
    if scd.scd_names_column(new.key + new.scope, column) and not scd.scd_names_column(former, column) %}
    {% do gained.append(column) %}
  {% endfor %}
  {% set old_scope, scope = scd.scd_scope_columns(shaped, old.scope), scd.scd_scope_columns(shaped) %}
  {% set statements, lost = [], 0 %}
  {% if gained %}
    {% set key = scd.scd_history_parts(shaped, scd.scd_present_names(shaped, old.key)) %}
    {% set query = 'select count_big(*) as lost from ' ~ scd.scd_lacking_sql(shaped, before, key, gained) %}
    {% set lost = scd.scd_send(log, 'key parts',
      query ~ ' as lacking where ' ~ scd.scd_is_unplaced_sql() ~ scd.scd_end_sql(history))[0]['lost'] %}
    {% do statements.append(scd.scd_fill_in_sql(shaped, journal, key, gained)) %}
  {% endif %}
  {% if scope | reject('in', old_scope) | list %}
    {% do statements.append(scd.scd_record_sql(
      history, journal, scd.scd_rescoped_dates_sql(journal, old_scope, scope)
    )) %}
  {% endif %}
  {{ return({'statements': statements, 'warnings': [
    'no version tells `' ~ gained | join('`, `', 'name') ~ '` for ' ~ scd.scd_number(lost | int)
    ~ ' of the deliveries in the journal of ' ~ history.label
    ~ ', such as a delete that waits for its insert. They are set aside: send them again.'
  ] if lost else []}) }}
{% endmacro %}


{# Names or expressions from an earlier config, with each name that was renamed since as the history has it. #}
{% macro scd_present_names(history, texts) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set names = [] %}
  {% for text in texts %}
    {% set column = scd.scd_find_alias(history, text, history.data) %}
    {% do names.append(column.quoted if column else text) %}
  {% endfor %}
  {{ return(names) }}
{% endmacro %}


{#
  A derived table of the deliveries that lack some of the `gained` columns, with those of their version by the old
  `key`.
#}
{% macro scd_lacking_sql(history, journal, key, gained) -%}
  {%- set scd = dbt if dbt.scd_quote else fabricscd -%}
  {%- set parts = [] -%}
  {%- for part in key %}{% do parts.append(part.sql ~ ' as ' ~ part.alias) %}{% endfor -%}
  {%- set start = scd.scd_history_time_sql(history, 'valid_from') -%}
(
    select scd__entry, scd__until, scd__start
  {%- for column in gained %}, versions.{{ column.quoted }}{% endfor %}
    from (
        select scd__entry, scd__until, {{ parts | join(', ') }},
            dateadd(microsecond, case when scd__state in ('live', 'whole') then 0 else -1 end,
                coalesce(scd__from, scd__at))
                as scd__time
        from {{ journal.rows }}
        where scd__type in ('delivery', 'row') and ({{ gained | join(' is null or ', 'quoted') }} is null)
    ) as deliveries
    left join (
        select *, lead(scd__start) {{ scd.scd_history_over_sql(key, 'scd__start') }} as scd__next
        from (
            select {{ parts | join(', ') }}, {{ gained | join(', ', 'quoted') }}, {{ start }} as scd__start
            from {{ scd.scd_standing_sql(journal, 'version') }}
        ) as started
    ) as versions
        on {{ scd.scd_all_match_sql(key, 'deliveries', 'versions') }}
        and scd__start <= scd__time and (scd__next is null or scd__time < scd__next)
)
{%- endmacro %}


{% macro scd_is_unplaced_sql(prefix='') -%}
scd__start is null and {{ prefix }}scd__until is null
{%- endmacro %}


{% macro scd_fill_in_sql(history, journal, key, gained) -%}
  {%- set scd = dbt if dbt.scd_quote else fabricscd -%}
update entries set
  {%- for column in gained %}
    {{ column.quoted }} = coalesce(entries.{{ column.quoted }}, lacking.{{ column.quoted }}),
  {%- endfor %}
    scd__until = case when {{ scd.scd_is_unplaced_sql('entries.') }} then {{ journal.run }} else entries.scd__until end
from {{ journal.entries }} as entries
join {{ scd.scd_lacking_sql(history, journal, key, gained) }} as lacking
    on lacking.scd__entry = entries.scd__entry{{ scd.scd_end_sql(history) }}
{%- endmacro %}


{# Queries that replace the dates by one for each `scope` that had been delivered by then, within the `old` one. #}
{% macro scd_rescoped_dates_sql(journal, old, scope) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set names, tests = scope | join(', ', 'quoted'), ['dates.scd__at >= scopes.scd__first_at'] %}
  {% for column in scope | select('in', old) %}
    {% do tests.append(scd.scd_matches_sql('dates.' ~ column.quoted, 'scopes.' ~ column.quoted, column.type)) %}
  {% endfor %}
  {% set rows -%}
(
        select distinct scopes.{{ scope | join(', scopes.', 'quoted') }}, dates.scd__at
        from (select * from {{ scd.scd_standing_sql(journal, 'extract') }}) as dates
        join (
            select {{ names }}, min(scd__at) as scd__first_at from {{ scd.scd_standing_sql(journal, 'delivery') }}
            group by {{ names }}
        ) as scopes on {{ tests | join(' and ') }}
    ) as rescoped
  {%- endset %}
  {{ return([
    scd.scd_endings_sql(journal, "scd__type = 'extract'"), scd.scd_date_entries_sql(journal, scope, rows, "'inferred'")
  ]) }}
{% endmacro %}
