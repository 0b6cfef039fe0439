{#
  The one way to restate a history. Late data, undo, restore, repair and correct each say which versions they *want* in
  place of some stored ones. These macros find the difference, and write it. Their `table` has the fields of a plan:
    history, key, meta
    all_columns  those that a new version is given
    columns      those of them that are compared, and that a version which stays is given. It keeps the others
#}

{#
  CTEs that end in `scd__difference`, from the CTE `rows`. That has both kinds of version, with the `key` aliases,
  `scd__is_wanted`, and the start in `scd__from`. One that keeps its key and id is updated. Where several share those,
  all are replaced. `scd__action` is insert, update or delete, and `scd__stored_from` finds the stored version.
#}
{% macro scd_difference_sql(table, rows, key) -%}
  {%- set scd = dbt if dbt.scd_quote else fabricscd -%}
  {%- set same_id = 'partition by ' ~ key | join(', ') ~ ', '
    ~ scd.scd_history_id_sql(table.history, table.meta.scd_id.alias) -%}
  {%- set parts = [] -%}
  {%- for column in table.columns -%}
    {%- do parts.append(scd.scd_comparable(table.history.probe, dict(column, quoted=column.alias))) -%}
  {%- endfor -%}
-- Compare the wanted versions with the stored ones of the same id.
scd__by_id as (
    select *, sum(scd__is_wanted) over ({{ same_id }}) as scd__wanted_copies,
        sum(1 - scd__is_wanted) over ({{ same_id }}) as scd__stored_copies,
        sum(scd__signed_hash) over ({{ same_id }}) as scd__imbalance,
        lag(scd__from) over ({{ same_id }} order by scd__is_wanted, scd__from) as scd__from_before
    from (
        select *, (2 * scd__is_wanted - 1)
            * cast({{ scd.scd_md5_number_sql(scd.scd_hashed_text_sql(parts), 'bigint') }} as decimal(20,0))
                as scd__signed_hash
        from {{ rows }}
    ) as hashed
),
scd__difference as (
    select *,
        case when scd__is_wanted = 0 then 'delete'
            when scd__wanted_copies = 1 and scd__stored_copies = 1 then 'update' else 'insert' end as scd__action,
        case when scd__is_wanted = 0 then scd__from else scd__from_before end as scd__stored_from
    from scd__by_id
    where scd__imbalance <> 0 and (
        scd__is_wanted = 1
        or (scd__wanted_copies <> 1 or scd__stored_copies <> 1)
            and (scd__from_before is null or scd__from_before <> scd__from)
    )
)
{%- endmacro %}


{# The id of a new version. One whose start has moved keeps the id of that start, so a later one there takes another. #}
{% macro scd_free_id_sql(history, key, start) -%}
  {%- set scd = dbt if dbt.scd_quote else fabricscd -%}
  {%- set id, now = scd.scd_id_sql(key, start),
    {'sql': scd.scd_time_sql(history.probe.now), 'type': scd.scd_type('datetime2', none, 6)} -%}
  {%- set collation = history.meta.scd_id.type.collation -%}
  {%- set collate = ' collate ' ~ collation if collation and collation != history.probe.collation else '' -%}
case when {{ scd.scd_history_id_sql(history, id) }} in (select {{ scd.scd_history_id_sql(history) }}
    from {{ history.rows }})
            then {{ scd.scd_id_sql(key + [now], start) }} else {{ id }} end{{ collate }}
{%- endmacro %}


{# The statements that apply the difference in `source` to the `history`, as that is by then. #}
{% macro scd_rewrite_sql(table, history, source) -%}
  {%- set scd = dbt if dbt.scd_quote else fabricscd -%}
  {%- set staged = scd.scd_staged_names(table, ['scd__action', 'scd__stored_from']) -%}
  {%- set rows, action = scd.scd_staged_beside_history_sql(table, source, staged), staged.scd__action -%}
  {%- set finds -%}
{{ scd.scd_history_id_sql(history, staged[table.meta.scd_id.alias]) }}
            = {{ scd.scd_history_id_sql(history, 'history.' ~ table.meta.scd_id.target) }}
        and {{ staged.scd__stored_from }} = {{ scd.scd_history_time_sql(history, 'valid_from', 'history.') }}
        and {{ scd.scd_finds_key_sql(table, staged, true) }}
  {%- endset -%}
  {%- set assignments -%}
    {%- for column in table.columns %}{{ column.target }} = {{ staged[column.alias] }}{{ ',\n    '
      if not loop.last }}{% endfor -%}
  {%- endset -%}
  {%- if scd.scd_writes_by_merge(history.probe) -%}
merge into {{ history.local }} as history
using {{ rows }}
    on {{ action }} <> 'insert' and {{ finds }}
when matched and {{ action }} = 'delete' then delete
when matched then update set
    {{ assignments }}
when not matched and {{ action }} = 'insert' then
    insert ({{ table.all_columns | join(', ', 'target') }})
    values ({% for column in table.all_columns %}{{ staged[column.alias] }}{{ ', ' if not loop.last }}{% endfor %})
    {{- scd.scd_end_sql(history) }}
  {%- else -%}
delete history
from {{ history.local }} as history
join {{ rows }}
    on {{ action }} = 'delete' and {{ finds }};
update history set
    {{ assignments }}
from {{ history.local }} as history
join {{ rows }}
    on {{ action }} = 'update' and {{ finds }};
insert into {{ history.local }} ({{ table.all_columns | join(', ', 'target') }})
select {{ table.all_columns | join(', ', 'alias') }} from {{ source }} as staged where scd__action = 'insert';
  {%- endif -%}
{%- endmacro %}


{# A join, for `scd_changed_versions_sql`, with the versions that the difference in `source` names. #}
{% macro scd_rewritten_ids_sql(history, source) -%}
  {%- set scd = dbt if dbt.scd_quote else fabricscd -%}
{{ '\n    ' }}join (select distinct {{ scd.scd_history_id_sql(history) }} as scd__id
    from {{ source }} as staged) as touched
        on touched.scd__id = {{ scd.scd_history_id_sql(history) }}
{%- endmacro %}
