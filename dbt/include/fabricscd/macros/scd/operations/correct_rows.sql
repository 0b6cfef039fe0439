{#
  Statements that fill #scd__uncorrected with a key's versions, and #scd__corrected with those that a correction leaves.
  A version that it changes falls into pieces: `before`, `inside` and `after` the period. Any other stays `whole`.
#}
{% macro scd_corrected_versions_sql(history, correction) -%}
  {%- set scd = dbt if dbt.scd_quote else fabricscd -%}
  {%- set stored = dict(history, rows='#scd__uncorrected') -%}
  {%- set ctes = scd.scd_correction_pieces_sql(stored, correction) -%}
  {%- set rows = history.table ~ ' where ' ~ correction.is_key -%}
drop table if exists #scd__uncorrected;
drop table if exists #scd__corrected;
{{ scd.scd_create_table_sql(history.probe, '#scd__uncorrected', '', '*', rows) }}
{{ scd.scd_create_table_sql(
  history.probe, '#scd__corrected', ctes, scd.scd_corrected_columns_sql(history, correction), 'scd__numbered'
) }}
{%- endmacro %}


{# CTEs that end in `scd__numbered`: the pieces from `scd__start` to `scd__end`. A version's first keeps its id. #}
{% macro scd_correction_pieces_sql(history, correction) -%}
  {%- set scd = dbt if dbt.scd_quote else fabricscd -%}
  {%- set since, forever = scd.scd_time_sql(correction.since), scd.scd_history_forever_sql() -%}
  {%- set until = scd.scd_time_sql(correction.until) if correction.until else forever -%}
  {%- set marks = not correction.assigned and history.hard_deletes == 'new_record' and 'is_deleted' in history.meta -%}
scd__versions as (
    select *, row_number() over (order by scd__from) as scd__version, max(scd__changes) over () as scd__any_changes,
        min(case when scd__deleted = 0 and scd__to > {{ until }}
            then {{ scd.scd_history_later_sql('scd__from', until) }} end)
            over () as scd__returns,
        max(case when scd__deleted = 1 and scd__from <= {{ since }} and scd__to >= {{ since }} then 1 else 0 end)
            over () as scd__is_marked
    from (
        select *, case when scd__deleted = 0 and scd__from < {{ until }} and scd__to > {{ since }}
            then {{ scd.scd_would_change_sql(history, correction) }} else 0 end as scd__changes
        from {{ scd.scd_history_versions_sql(history, history.key) }} as versions
    ) as judged
),
scd__pieces as (
    select *,
        case when scd__piece = 'after' then {{ until }}
            when scd__piece in ('inside', 'marker') and scd__from < {{ since }}
            then {{ since }} else scd__from end as scd__start,
        case when scd__piece = 'before' then {{ since }}
            when scd__piece = 'inside' and scd__to > {{ until }} then {{ until }}
  {%- if not correction.assigned %}
            -- A delete marker lasts until the key returns.
            when scd__piece = 'marker' or scd__any_changes * scd__deleted = 1
                and scd__from <= {{ since }} and scd__to >= {{ since }}
                then coalesce(scd__returns, {{ forever }})
  {%- endif %}
            else scd__to end as scd__end
    from scd__versions
    cross join (
        select 'whole' as scd__piece union all select 'before' union all select 'after'
        {{- " union all select 'inside'" if correction.assigned }}{{ " union all select 'marker'" if marks }}
    ) as kinds
    where scd__piece = 'whole' and scd__changes = 0
  {%- if not correction.assigned %}
            and not (scd__any_changes * scd__deleted = 1 and scd__from > {{ since }} and scd__from <= {{ until }})
  {%- endif %}
        or scd__changes = 1 and (
            scd__piece = 'inside' or scd__piece = 'before' and scd__from < {{ since }}
            or scd__piece = 'after' and scd__to > {{ until }}
        )
        or scd__piece = 'marker' and scd__any_changes = 1 and scd__is_marked + scd__deleted = 0
            and scd__from < {{ since }} and scd__to >= {{ since }}
),
scd__numbered as (
    select *, row_number() over (partition by scd__version order by scd__start) as scd__number,
        case when scd__piece = 'inside'
            or scd__deleted = 1 and scd__from > {{ since }} and scd__from <= {{ until }} then 1
                else 0 end as scd__takes_values
    from scd__pieces
)
{%- endmacro %}


{# 1 unless a version has the new values already. #}
{% macro scd_would_change_sql(history, correction) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set tests = [] %}
  {% for column in history.data if column.name in (correction.assigned or {}) %}
    {% do tests.append(scd.scd_same_sql(column.quoted, correction.assigned[column.name], column.type)) %}
  {% endfor %}
  {{ return('case when ' ~ tests | join(' and ') ~ ' then 0 else 1 end' if tests else '1') }}
{% endmacro %}


{#
  A piece's columns. A time that stays is copied as it is stored, and a marker takes the values of the piece before
  it.
#}
{% macro scd_corrected_columns_sql(history, correction) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set meta, key, items = history.meta, [], [] %}
  {% for part in history.key %}
    {% do key.append({'sql': part.alias, 'type': part.type}) %}
  {% endfor %}
  {% set end = scd.scd_history_stored_end_sql(history, 'scd__end') %}
  {% set changed = {
    meta.scd_id.name: ('scd__number > 1', scd.scd_free_id_sql(history, key, 'scd__start')),
    meta.valid_from.name: ('scd__start <> scd__from', 'cast(scd__start as ' ~ meta.valid_from.type.sql ~ ')'),
    meta.valid_to.name: ('scd__end <> scd__to', 'cast(' ~ end ~ ' as ' ~ meta.valid_to.type.sql ~ ')'),
    meta.updated_at.name: ("scd__piece = 'marker'", 'cast(scd__start as ' ~ meta.updated_at.type.sql ~ ')'),
  } %}
  {% do changed.update({meta.is_deleted.name: ("scd__piece = 'marker'", "'True'")}) if 'is_deleted' in meta %}
  {% for name, value in (correction.assigned or {}).items() %}
    {% do changed.update({name: ('scd__takes_values = 1', value)}) %}
  {% endfor %}
  {% for column in history.columns %}
    {% set when, value = changed.get(column.name, (none, none)) %}
    {% do items.append(
      'case when ' ~ when ~ ' then ' ~ value ~ ' else ' ~ column.quoted ~ ' end as ' ~ column.quoted
        if when else column.quoted
    ) %}
  {% endfor %}
  {{ return(items | join(',\n    ')) }}
{% endmacro %}
