{# The queries for the evidence. #}

{# One row, with each snapshot's `dbt_valid_to_current` as text. #}
{% macro scd_sentinels_sql(specs) -%}
  {%- set scd = dbt if dbt.scd_quote else fabricscd -%}
select
  {%- for spec in specs %}
    cast(cast(switchoffset(cast({{ scd.scd_given_time_sql(spec.sentinel or 'null') }} as datetimeoffset), '+00:00')
        as datetime2) as varchar(40)) as sentinel_{{ loop.index }}{{ ';' if loop.last else ',' }}
  {%- endfor -%}
{%- endmacro %}


{# The `place` of each table that has a denial, a mask or a security policy. #}
{% macro scd_protected_sql(tables) -%}
  {%- set scd = dbt if dbt.scd_quote else fabricscd -%}
{{ scd.scd_use_sql(tables[0].database) }}
select place
from {{ scd.scd_wanted_tables_sql(tables) }}
where exists (select 1 from sys.database_permissions where class = 1 and state = 'D' and major_id = wanted.id)
    or exists (select 1 from sys.columns where is_masked = 1 and object_id = wanted.id)
    or exists (select 1 from sys.security_predicates where target_object_id = wanted.id);
{%- endmacro %}


{# One row: the history's size, how many versions break each rule, and what its journal says. #}
{% macro scd_totals_sql(history, place) -%}
  {%- set scd, journal = dbt if dbt.scd_quote else fabricscd, history.journal -%}
  {%- set damage, forever = scd.scd_damage_rules(history, history.key), scd.scd_history_forever_sql() -%}
select {{ place }} as place, totals.*, {{ scd.scd_shared_ids_sql(history) }} as duplicate_id
  {%- if journal %},
    case when journal_versions = found_versions and journal_checksum = found_checksum then 1 else 0 end as is_current,
    journal_versions as recorded_versions, {{ scd.scd_last_news_sql(journal) }} as last_news,
    {{ scd.scd_report_run_sql() }}
  {%- endif %}
from (
    select count_big(*) as total,
        {{ scd.scd_count_where_sql('scd__is_open = 1 and scd__deleted = 0 and (scd__covered is null or scd__covered < '
          ~ forever ~ ')') }} as live,
  {%- for name in damage.rules if name != 'duplicate_id' %}
        {{ scd.scd_count_where_sql('scd__' ~ name ~ ' = 1') }} as {{ scd.scd_quote(name) }},
  {%- endfor %}
        cast(max({{ scd.scd_changed_at_sql(history) }}) as varchar(40)) as last_change
    from {{ scd.scd_judged_versions_sql(history, history.key, damage.rules, damage.columns) }} as judged
) as totals
  {%- if journal %}
cross join {{ scd.scd_checks_sql([scd.scd_last_run_check(journal), scd.scd_fingerprint_check(history, journal)]) }}
left join {{ journal.runs }} on run = journal_run
  {%- endif -%}
{%- endmacro %}


{# How many versions share an id. Only a count is needed, which spares the sort by id that `scd_sound` makes. #}
{% macro scd_shared_ids_sql(history) -%}
  {%- set id = history.meta.scd_id.quoted -%}
(
        select coalesce(sum(uses), 0)
        from (
            select count_big(*) as uses from {{ history.rows }} where {{ id }} is not null
            group by {{ id }} having count_big(*) > 1
        ) as shared
    )
{%- endmacro %}


{# A version's last start or end that is not in the future. `first_valid_from` is not when a key came. #}
{% macro scd_changed_at_sql(history) -%}
  {%- set scd, backdated = dbt if dbt.scd_quote else fabricscd, history.settings.first_valid_from -%}
  {%- set horizon, updated = scd.scd_history_horizon_sql(history), scd.scd_history_time_sql(history, 'updated_at') -%}
case when scd__to <= {{ horizon }} then scd__to
  {%- if backdated %}
            when scd__from = {{ scd.scd_time_sql(backdated) }} and {{ updated }} <= {{ horizon }} then {{ updated }}
  {%- endif %}
            when scd__from <= {{ horizon }} then scd__from end
{%- endmacro %}


{# The time of the last run that stands, and that changed something or brought a new extract. #}
{% macro scd_last_news_sql(journal) -%}
(
        select cast(max(clock) as varchar(40)) from {{ journal.runs }}
        where action in ('first load', 'snapshot') and undone_by is null
            and "new" + changed + deleted + returned + overwritten + applied + restated > 0
    )
{%- endmacro %}
