{#
  Most keys are plainly unchanged. These CTEs find the others, the *suspects*, and end in `scd__read`: the source's
  rows of those keys, with an empty row for each that it lacks. `plan.reads_once` chooses between the two ways.
#}

{# For a query that is cheap to read again: find the suspects by a few columns, and then fetch their rows. #}
{% macro scd_screen_sql(plan, query) -%}
  {%- set scd = dbt if dbt.scd_quote else fabricscd -%}
  {%- set source = scd.scd_rows_sql(plan, query, 'scd__source', none, false) -%}
{{ (query.ctes + ['-- The snapshot\'s query.\n' ~ source]) | join(',\n') }},
{{ scd.scd_pairs_sql(plan, 'scd__source', scd.scd_is_suspect_sql(plan), ['scd__updated']) }},
{{ scd.scd_suspect_keys_sql(plan, query) }},
-- Fetch the suspects' rows.
{{ scd.scd_rows_sql(plan, query, 'scd__rows', none, false) }},
scd__read as (
    {{ scd.scd_suspect_rows_sql(plan, 'scd__rows', ['suspect.scd__uneven']) }}
)
{%- endmacro %}


{# For any other: take whole rows through the join, and count each key's pairs. #}
{% macro scd_single_pass_sql(plan, query) -%}
  {%- set scd = dbt if dbt.scd_quote else fabricscd -%}
  {%- set fields, located = scd.scd_row_fields(plan), scd.scd_located_aliases(plan) -%}
  {%- set carried = plan.aliases | reject('in', located) | list + fields -%}
-- The snapshot's query.
{{ scd.scd_source_sql(plan, query, none, false) }},
{{ scd.scd_pairs_sql(plan, 'scd__source', scd.scd_is_suspect_sql(plan), carried) }},
-- Keep the suspects, and the keys that have several rows or several open versions.
scd__read as (
    select {{ (plan.aliases + fields) | join(', ') }}
    from (
        select *, count(*) over (partition by {{ plan.key_aliases | join(', ') }}) as scd__pairs
        from {{ scd.scd_pairs_in_scope_sql(plan) }}
    ) as counted
    where scd__suspect + scd__pairs > 1
)
{%- endmacro %}


{#
  `scd__pairs`: each row of `source` beside its key's open version, or either alone. A pair has the key and the scope,
  the source's `carried` columns, the version's `scd__from`, and the value of `is_suspect`.
#}
{% macro scd_pairs_sql(plan, source, is_suspect, carried, compares=true) -%}
  {%- set scd = dbt if dbt.scd_quote else fabricscd -%}
  {%- set is_full = plan.deletes_missing or not plan.reads_once -%}
  {%- set compared = plan.columns if plan.strategy == 'custom' else plan.checked + plan.overwritten -%}
  {%- set times = ['updated', 'own_time'] if compares and plan.strategy == 'timestamp' else [] -%}
  {%- set fields = ['from', 'deleted'] + times -%}
  {%- set versions = scd.scd_stored_sql(plan, plan.scope + (compared if compares else []), true, fields) -%}
-- Put each row beside its key's open version. A pair that is not plainly unchanged is a suspect.
scd__pairs as (
    select
  {%- for alias in scd.scd_located_aliases(plan) %}
        {{ scd.scd_either_side_sql(plan, alias, 'snapshotted_data') }},
  {%- endfor %}
        source_data.{{ carried | join(', source_data.') }}, snapshotted_data.scd__from,
        {{ is_suspect }} as scd__suspect
    from {{ source }} as source_data
    {{ 'full' if is_full else 'left' }} join {{ versions }} as snapshotted_data
        on {{ scd.scd_source_match_sql(plan, 'snapshotted_data') }}
        {{- scd.scd_full_join_aid_sql(plan.probe, plan.key, 'source_data', 'snapshotted_data') }}
)
{%- endmacro %}


{% macro scd_located_aliases(plan) %}
  {{ return((plan.key + plan.scope) | map(attribute='alias') | unique(true) | list) }}
{% endmacro %}


{# The pairs, to go after FROM. A missing key counts only where the source has some row of its scope. #}
{% macro scd_pairs_in_scope_sql(plan) -%}
  {%- if plan.scope -%}
(
            select *, count(scd__updated) over (partition by {{ plan.scope | join(', ', 'alias') }}) as scd__scope_rows
            from scd__pairs
        ) as scoped
        where scd__scope_rows > 0
  {%- else -%}
scd__pairs
  {%- endif -%}
{%- endmacro %}


{#
  `scd__suspects`. Grouping every key would cost more than the join, so the unchanged pairs form one group. A key with
  several rows or several open versions could hide in it, but then the pairs outnumber the rows or the versions.
  A deleted row whose key has no open version is no suspect, and meets nothing to outnumber, so it keeps its key.
  The join with one row has `scd__suspect` worked out once, where engines would repeat it for each part of the key.
#}
{% macro scd_suspect_keys_sql(plan, query) -%}
  {%- set scd, key = dbt if dbt.scd_quote else fabricscd, plan.key_aliases | join(', ') -%}
  {%- set flags = plan.settings.deleted_when -%}
-- Group the suspects by key, and all other pairs into one group.
scd__groups as (
    select {{ key }}, scd__keyed, count_big(scd__updated) as scd__found, count_big(scd__from) as scd__matched
  {{- ',\n        max(scd__suspect) as scd__suspect' if flags }}
    from (
        select
  {%- for alias in plan.key_aliases %}
            case when scd__keyed = 1 then {{ alias }} end as {{ alias }},
  {%- endfor %}
            scd__keyed, scd__updated, scd__from{{ ', scd__suspect' if flags }}
        from scd__pairs
        left join (select 1 as scd__keyed) as keyed on scd__suspect = 1{{ ' or scd__from is null' if flags }}
    ) as pairs
    group by {{ key }}, scd__keyed
),
-- If the pairs hold more rows and versions than exist, that group hides a repeated key, and the run plans again.
scd__suspects as (
    select {{ key }}, scd__found, case when scd__keyed is null then 1 else 0 end as scd__uneven
    from (select *, sum(scd__found + scd__matched) over () as scd__paired from scd__groups) as totalled
    cross join (select count_big(*) as scd__all_rows from (
{{ query.body }}
    ) as source_data) as all_rows
    cross join (
        select count_big(*) as scd__all_open from {{ plan.history.rows }}
        where {{ scd.scd_history_open_sql(plan.history) }}
    ) as all_open
    where scd__keyed = 1{{ ' and scd__suspect + scd__found > 1' if flags }}
        or scd__keyed is null and scd__paired > scd__all_rows + scd__all_open
)
{%- endmacro %}


{#
  A query for the suspects' `rows`, and the flags in `more`. A key that neither they nor the first pass found gets a
  row with no `scd__updated`. One that only the first pass found is left for the next run. A flagged suspect is no
  key, and always gets such a row.
#}
{% macro scd_suspect_rows_sql(plan, rows, more=[]) -%}
  {%- set scd = dbt if dbt.scd_quote else fabricscd -%}
select
  {%- for alias in plan.aliases %}
        {{ scd.scd_either_side_sql(plan, alias, 'suspect') if alias in plan.key_aliases else 'source_data.' ~ alias }},
  {%- endfor %}
        source_data.{{ scd.scd_row_fields(plan) | join(', source_data.') }}{{ ', ' ~ more | join(', ') if more }}
    from scd__suspects as suspect
    left join {{ rows }} as source_data
        on {{ scd.scd_source_match_sql(plan, 'suspect') }}{% for flag in more %} and {{ flag }} = 0{% endfor %}
    where case when source_data.scd__updated is null{% for flag in more %} and {{ flag }} = 0{% endfor %}
        then suspect.scd__found else 0 end < 1
{%- endmacro %}


{% macro scd_source_match_sql(plan, other) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {{ return(scd.scd_all_match_sql(plan.key, 'source_data', other, plan.key | selectattr('nullable') | list)) }}
{% endmacro %}


{# A column of the source's row, or of `other` where there is no such row and that matters. #}
{% macro scd_either_side_sql(plan, alias, other) -%}
  {%- if plan.deletes_missing -%}
case when source_data.scd__updated is null then {{ other }}.{{ alias }} else source_data.{{ alias }} end as {{ alias }}
  {%- else -%}
source_data.{{ alias }}
  {%- endif -%}
{%- endmacro %}


{# 1 unless a row is plainly unchanged, or a deleted key plainly stays so. #}
{% macro scd_is_suspect_sql(plan) -%}
  {%- set scd, tests = dbt if dbt.scd_quote else fabricscd, [] -%}
  {%- set time, same = plan.time, plan.checked + plan.overwritten -%}
  {%- set is_live = 'snapshotted_data.scd__' ~ ('deleted = 0' if plan.has_markers else 'from is not null') -%}
  {%- do tests.append(is_live) if plan.has_markers or plan.strategy != 'timestamp' -%}
  {%- if plan.strategy == 'timestamp' -%}
    {%- do tests.append('source_data.scd__updated = ' ~ scd.scd_stored_time_sql(plan, 'snapshotted_data.')) -%}
    {%- do tests.append('source_data.scd__updated = snapshotted_data.scd__updated') if not time.column -%}
  {%- endif -%}
  {%- do tests.append(scd.scd_all_same_sql(same, 'source_data', 'snapshotted_data')) if same -%}
case
  {%- if not (plan.deletes_missing or plan.reads_once) %}
            when source_data.scd__updated is null then 0
  {%- endif %}
  {%- if 'scd__note' in scd.scd_row_fields(plan) %}
            when source_data.scd__note is not null then 1
  {%- endif %}
  {%- if plan.hard_deletes != 'ignore' %}
            when source_data.{{ 'scd__updated is null' if plan.deletes_missing else 'scd__flagged = 1' }}
                then case when {{ is_live }} then 1 else 0 end
  {%- endif %}
  {%- if plan.strategy == 'custom' %}
            when {{ scd.scd_enclose(plan.history.row_changed) }} then 1
  {%- endif %}
  {%- if not (plan.strategy == 'timestamp' and time.is_new) %}
            when {{ tests | join('\n                and ') }} then 0
  {%- endif %}
            else 1
        end
{%- endmacro %}
