{# The rows of a mended history: the `data` columns, then the `meta` ones. A time that stays is copied as it is stored. #}
{% macro scd_repair_rows_sql(history, key) -%}
  {%- set scd = fabricscd | default(dbt) -%}
  {%- set meta = history.meta -%}
  {%- set values = {
    'scd_id': scd.scd_repair_id_sql(history, key),
    'updated_at': 'scd__last_updated',
    'valid_from': 'case when scd__start = scd__from then ' ~ meta.valid_from.quoted ~ ' else ' ~ scd.scd_repair_stored_sql('scd__start', meta.valid_from) ~ ' end',
    'valid_to': 'case when scd__last_end = scd__last_to then scd__last_stored else ' ~ scd.scd_repair_stored_sql('scd__last_end', meta.valid_to) ~ ' end',
  } -%}
select {{ history.data | map(attribute='quoted') | join(', ') }}
  {%- for role, column in meta.items() %},
    {{ values.get(role, column.quoted) }}
  {%- endfor %}
from {{ scd.scd_repair_versions_sql(history, key) }} as mended
{%- endmacro %}


{% macro scd_repair_stored_sql(time, column) %}
  {{ return('cast(' ~ time ~ ' as ' ~ column.type.sql ~ ')') }}
{% endmacro %}


{# Of the versions that share an id, the first keeps it. #}
{% macro scd_repair_id_sql(history, key) -%}
  {%- set id, parts = history.meta.scd_id.quoted, [] -%}
  {%- for part in key %}{% do parts.append({'sql': part.alias, 'type': part.type}) %}{% endfor -%}
case when {{ id }} is not null and scd__id_use = 1 then {{ id }} else {{ (fabricscd | default(dbt)).scd_id_sql(parts, 'scd__start') }} end
{%- endmacro %}


{# The pieces, with each run of alike neighbours merged into its first. `scd__last_...` come from its last. #}
{% macro scd_repair_versions_sql(history, key) -%}
  {%- set scd = fabricscd | default(dbt) -%}
  {%- set like = scd.scd_history_likeness(history, scd.scd_history_over_sql(key, 'scd__start'), 'scd__end') -%}
  {%- set last_first = scd.scd_history_over_sql(key + [{'alias': 'scd__run'}], 'scd__start desc rows unbounded preceding') -%}
(
    select *, row_number() over (partition by {{ history.meta.scd_id.quoted }} order by scd__start, {{ key | map(attribute='alias') | join(', ') }}) as scd__id_use
    from (
        select *,
            first_value(scd__end) {{ last_first }} as scd__last_end,
            first_value(scd__to) {{ last_first }} as scd__last_to,
            first_value({{ history.meta.valid_to.quoted }}) {{ last_first }} as scd__last_stored,
            first_value({{ history.meta.updated_at.quoted }}) {{ last_first }} as scd__last_updated
        from (
            select *, sum(scd__leads) {{ scd.scd_history_over_sql(key, 'scd__start rows unbounded preceding') }} as scd__run
            from (
                select *, case when scd__start = scd__before and {{ like.same }} = 1 then 0 else 1 end as scd__leads
                from (
                    select *,
                        {{ like.columns | join(',\n                        ') }}
                    from {{ scd.scd_repair_pieces_sql(history, key) }} as pieces
                    where scd__start < scd__end
                ) as paired
            ) as compared
        ) as numbered
    ) as merged
    where scd__leads = 1
)
{%- endmacro %}


{#
  Intervals from `scd__start` to `scd__end` that do not overlap. Each version starts a piece, and one that outlasts
  another resumes where that one ends. A piece ends where the next starts, so of those that start together the last wins.
#}
{% macro scd_repair_pieces_sql(history, key) -%}
  {%- set scd = fabricscd | default(dbt) -%}
  {%- set newest = scd.scd_history_time_sql(history, 'updated_at') -%}
  {%- set id = history.meta.scd_id.quoted -%}
(
    select *, {{ scd.scd_history_earlier_sql('scd__next', 'scd__to') }} as scd__end
    from (
        select *, lead(scd__start)
            {{ scd.scd_history_over_sql(key, 'scd__start, scd__deleted desc, scd__resumes desc, scd__to desc, scd__place desc') }} as scd__next
        from (
            select *, case when scd__resumes = 1 then scd__freed else scd__from end as scd__start
            from (
                select *, lag(scd__to) {{ scd.scd_history_over_sql(key, 'scd__to, scd__deleted, scd__from desc, ' ~ newest ~ ' desc, ' ~ id) }} as scd__freed,
                    row_number() {{ scd.scd_history_over_sql(key, 'scd__to, scd__deleted, scd__from desc, ' ~ newest ~ ' desc, ' ~ id) }} as scd__place
                from {{ scd.scd_history_versions_sql(history, key) }} as versions
                where scd__from < scd__to
            ) as by_end
            cross join (select 0 as scd__resumes union all select 1) as turns
            where scd__resumes = 0 or scd__from < scd__freed and scd__freed < scd__to
        ) as started
    ) as by_start
)
{%- endmacro %}
