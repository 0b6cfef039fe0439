{#
  A repair is worked out in four temporary tables, for the damaged keys alone:

    #scd__damaged   their versions as stored, and with times moved back from the future
    #scd__mended    their versions as they should be
    #scd__changes   the intervals and ids that differ between the two
    #scd__replaced  each id that goes, and the one that takes its place
#}
{% macro scd_repair_stage_sql(history, key, ignored) -%}
  {%- set scd = dbt if dbt.scd_quote else fabricscd -%}
  {%- for name in ('damaged', 'mended', 'changes', 'replaced') %}
drop table if exists #scd__{{ name }};
  {%- endfor %}
{{ scd.scd_repair_damaged_sql(history, key, ignored) }}
{{ scd.scd_repair_mended_sql(history, key, ignored) }}
{{ scd.scd_repair_changes_sql(history, key) }}
{%- endmacro %}


{# One of the first two, with the key's parts. #}
{% macro scd_repair_keyed_sql(table, key) -%}
(select *{% for part in key %}, {{ part.sql }} as {{ part.alias }}{% endfor %} from {{ table }})
{%- endmacro %}


{#
  In a key with a time in the future, the last time moves back to the clock, and each before it to no later than
  a microsecond before the next. So all keep their order, and those that are early enough stay.
#}
{% macro scd_repair_damaged_sql(history, key, ignored) -%}
  {%- set scd = dbt if dbt.scd_quote else fabricscd -%}
  {%- set damage, of_key = scd.scd_damage_rules(history, key, ignored), scd.scd_history_over_sql(key) -%}
  {%- set of_version = scd.scd_history_over_sql(key + [{'alias': 'scd__row'}]) -%}
  {%- set ctes -%}
scd__by_key as (
    select *, max(scd__{{ damage.rules | join(' + scd__') }}) {{ of_key }} as scd__faults,
        max(scd__future_start + scd__future_end) {{ of_key }} as scd__ahead,
        row_number() {{ scd.scd_history_over_sql(key, 'scd__from, scd__to') }} as scd__row
    from {{ scd.scd_judged_versions_sql(history, key, damage.rules, damage.columns) }} as judged
),
scd__times as (
    select *, case when scd__is_end = 0 then scd__from when scd__is_open = 0 then scd__to end as scd__time
    from scd__by_key
    cross join (select 0 as scd__is_end union all select 1) as sides
    where scd__faults > 0
),
scd__limited as (
    select *, dateadd(microsecond, 1 - cast(dense_rank() {{ scd.scd_history_over_sql(key, 'scd__time desc') }} as int),
        {{ scd.scd_time_sql(history.probe.clock) }}) as scd__limit
    from scd__times
),
scd__moved as (
    select *, case when scd__ahead > 0 and scd__time > scd__limit then scd__limit else scd__time end as scd__new_time
    from scd__limited
),
scd__rejoined as (
    select *, max(case when scd__is_end = 1 then scd__new_time end) {{ of_version }} as scd__new_end
    from scd__moved
)
  {%- endset -%}
  {%- set columns -%}
{{ history.probe.columns | map(attribute='quoted') | join(', ') }},
    scd__deleted, scd__from as scd__stored_from, scd__to as scd__stored_to,
    scd__new_time as scd__from, coalesce(scd__new_end, scd__to) as scd__to
  {%- endset -%}
{{ scd.scd_create_table_sql(history.probe, '#scd__damaged', ctes, columns, 'scd__rejoined where scd__is_end = 0') }}
{%- endmacro %}


{#
  A time that stays is copied as it is stored. A merged version takes `dbt_updated_at` and the ignored columns from
  the last of its kind, which is what the source still holds.
#}
{% macro scd_repair_mended_sql(history, key, ignored) -%}
  {%- set scd = dbt if dbt.scd_quote else fabricscd -%}
  {%- set meta, from_last = history.meta, ignored + [history.meta.updated_at] -%}
  {%- set columns -%}
    {%- for column in history.probe.columns -%}
      {%- if column in from_last -%}
scd__last{{ from_last.index(column) }}
      {%- elif column == meta.scd_id -%}
scd__new_id
      {%- elif column == meta.valid_from -%}
case when scd__start = scd__stored_from then {{ column.quoted }} else cast(scd__start as {{ column.type.sql }}) end
      {%- elif column == meta.valid_to -%}
case when scd__last_end = scd__last_to then scd__last_stored else cast(scd__last_end as {{ column.type.sql }}) end
      {%- else -%}
{{ column.quoted }}
      {%- endif %} as {{ column.quoted }},
    {% endfor -%}
scd__start, scd__last_end
  {%- endset -%}
  {%- set ctes = scd.scd_repair_pieces_sql(history, key) ~ ',\n' ~ scd.scd_repair_merge_sql(history, key, ignored) -%}
{{ scd.scd_create_table_sql(history.probe, '#scd__mended', ctes, columns, 'scd__identified') }}
{%- endmacro %}


{#
  CTEs up to `scd__pieces`: intervals from `scd__start` to `scd__end` that do not overlap. Each version starts a piece,
  and one that outlasts another resumes where that one ends, unless its own end was not to be believed. A piece ends
  where the next starts, so of those that start together the last in order wins: a row over a marker, a start over a
  resumption, the shorter over the longer.
#}
{% macro scd_repair_pieces_sql(history, key) -%}
  {%- set scd = dbt if dbt.scd_quote else fabricscd -%}
  {%- set ties = history.meta.updated_at.quoted ~ ' desc, ' ~ history.meta.scd_id.quoted -%}
  {%- set by_end = scd.scd_history_over_sql(key, 'scd__to, scd__deleted, scd__from desc, ' ~ ties) -%}
  {%- set by_start = 'scd__start, scd__deleted desc, scd__resumes desc, scd__rank desc' -%}
scd__by_end as (
    select *, lag(scd__to) {{ by_end }} as scd__freed,
        row_number() {{ by_end }} as scd__rank
    from {{ scd.scd_repair_keyed_sql('#scd__damaged', key) }} as versions
    where scd__from < scd__to
),
scd__started as (
    select *, case when scd__resumes = 1 then scd__freed else scd__from end as scd__start
    from scd__by_end
    cross join (select 0 as scd__resumes union all select 1) as turns
    where scd__resumes = 0 or scd__from < scd__freed and scd__freed < scd__to and scd__to = scd__stored_to
),
scd__by_start as (
    select *, lead(scd__start) {{ scd.scd_history_over_sql(key, by_start) }} as scd__next
    from scd__started
),
scd__pieces as (
    select *, case when scd__next < scd__to then scd__next else scd__to end as scd__end
    from scd__by_start
    where scd__next is null or scd__next > scd__start
)
{%- endmacro %}


{#
  CTEs up to `scd__identified`: the pieces, with each run of alike neighbours merged into its first.
  `scd__last...` come from its last. Of the versions that share an id, the first keeps it.
#}
{% macro scd_repair_merge_sql(history, key, ignored) -%}
  {%- set scd = dbt if dbt.scd_quote else fabricscd -%}
  {%- set like = scd.scd_history_likeness(history, ignored, scd.scd_history_over_sql(key, 'scd__start'), 'scd__end') -%}
  {%- set of_run = key + [{'alias': 'scd__run'}] -%}
  {%- set last_first = scd.scd_history_over_sql(of_run, 'scd__start desc rows unbounded preceding') -%}
  {%- set id, keys, parts = history.meta.scd_id.quoted, key | map(attribute='alias') | join(', '), [] -%}
  {%- for part in key %}{% do parts.append({'sql': part.alias, 'type': part.type}) %}{% endfor -%}
scd__paired as (
    select *,
        {{ like.columns | join(',\n        ') }}
    from scd__pieces
),
scd__compared as (
    select *, case when scd__start = scd__before and {{ like.same }} = 1 then 0 else 1 end as scd__leads
    from scd__paired
),
scd__runs as (
    select *, sum(scd__leads) {{ scd.scd_history_over_sql(key, 'scd__start rows unbounded preceding') }} as scd__run
    from scd__compared
),
scd__merged as (
    select *,
  {%- for column in ignored + [history.meta.updated_at] %}
        first_value({{ column.quoted }}) {{ last_first }} as scd__last{{ loop.index0 }},
  {%- endfor %}
        first_value(scd__end) {{ last_first }} as scd__last_end,
        first_value(scd__stored_to) {{ last_first }} as scd__last_to,
        first_value({{ history.meta.valid_to.quoted }}) {{ last_first }} as scd__last_stored
    from scd__runs
),
scd__identified as (
    select *,
        case when {{ id }} is not null and row_number() over (partition by {{ id }} order by scd__start, {{ keys }}) = 1
            then {{ id }}
            else {{ scd.scd_free_id_sql(history, parts, 'scd__start') }} end as scd__new_id
    from scd__merged
    where scd__leads = 1
)
{%- endmacro %}


{% macro scd_repair_changes_sql(history, key) -%}
  {%- set scd = dbt if dbt.scd_quote else fabricscd -%}
  {%- set keys, id = key | map(attribute='alias') | join(', '), history.meta.scd_id.quoted -%}
  {%- set columns -%}
    {%- for part in key -%}
{{ scd.scd_convert_sql(part.alias, part.type, scd.scd_storable_type(history.probe, part.type)) }} as {{ part.alias }},
    {% endfor -%}
scd__from, scd__to, scd__id, sum(scd__change) as scd__change
  {%- endset -%}
  {%- set rest -%}
(
    select {{ keys }}, scd__stored_from as scd__from, scd__stored_to as scd__to, {{ id }} as scd__id, -1 as scd__change
    from {{ scd.scd_repair_keyed_sql('#scd__damaged', key) }} as damaged
    union all
    select {{ keys }}, scd__start, scd__last_end, {{ id }}, 1
    from {{ scd.scd_repair_keyed_sql('#scd__mended', key) }} as mended
) as both_states
group by {{ keys }}, scd__from, scd__to, scd__id
having sum(scd__change) <> 0
  {%- endset -%}
{{ scd.scd_create_table_sql(history.probe, '#scd__changes', '', columns, rest) }}
{%- endmacro %}
