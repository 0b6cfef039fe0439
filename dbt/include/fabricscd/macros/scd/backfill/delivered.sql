{#
  The work table `rows`: one sighting for each key and time in the query, and the faulty rows. The query is read once.
#}
{% macro scd_delivered_table_sql(splice, query) -%}
  {%- set scd = dbt if dbt.scd_quote else fabricscd -%}
  {%- set extract, allows_copies = splice.extract, splice.settings.on_duplicate_key != 'error' -%}
  {%- set at = scd.scd_instant_sql(extract.alias, extract.type) if extract else 'scd__updated' -%}
  {%- set unit = splice.by_key ~ ', scd__at order by ' ~ scd.scd_precedence_sql(splice) -%}
  {%- set state = 'case when scd__flagged = 1 then ' ~ splice.deleted_state ~ " else 'live' end"
    if splice.settings.deleted_when else "'live'" -%}
  {%- set ctes -%}
{{ (query.ctes + [scd.scd_rows_sql(splice, query, 'scd__rows')]) | join(',\n') }},
scd__dated as (
    select {{ splice.listed }}, {{ at }} as scd__at, {{ 'scd__updated' if splice.time else at }} as scd__updated,
        scd__note,
        cast({{ state }} as varchar(8)) as scd__state
    from scd__rows
),
scd__hashed as (
    select *, {{ scd.scd_sighting_hashes_sql(splice) }}
    from scd__dated
),
scd__ranked as (
    select *,
        case
            when scd__note <> 'undated' then scd__note
            when scd__at is null or scd__at > {{ splice.believed }} then '{{ 'undatable' if extract else 'future' }}'
  {%- if allows_copies %}
            when rank() over ({{ unit }}) = 1 and rank() over ({{ unit }}, scd__hash) > 1 then 'duplicate'
        end as scd__fault,
        row_number() over ({{ unit }}, scd__hash, scd__extra) as scd__place
  {%- else %}
            when count(*) over ({{ splice.by_key }}, scd__at) > 1 then 'duplicate'
        end as scd__fault,
        1 as scd__place
  {%- endif %}
    from scd__hashed
)
  {%- endset -%}
{{ scd.scd_work_table_sql(
  splice, 'rows', ctes,
  splice.listed ~ ', scd__at, scd__updated, scd__state, scd__hash, scd__extra, scd__note, scd__fault',
  'scd__ranked where scd__place < 2 or scd__fault is not null'
) }}
{%- endmacro %}


{# The order in which a key's rows for one time stand: the first wins. #}
{% macro scd_precedence_sql(splice) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set is_believed = scd.scd_within_a_day_sql('scd__updated', 'scd__at') %}
  {% set order = ['case when ' ~ is_believed ~ ' then 1 else 0 end'] if splice.extract else [] %}
  {{ return((order + ['scd__updated'] + splice.order_by | map(attribute='alias') | list) | join(' desc, ') ~ ' desc') }}
{% endmacro %}


{# A derived table of the delivered sightings, less those from before the time that was pruned. #}
{% macro scd_delivered_sql(splice) %}
  {% set scd, pruned = dbt if dbt.scd_quote else fabricscd, splice.journal.pruned_before %}
  {% set rows = splice.tables.rows %}
  {{ return('(select * from ' ~ rows ~ ' where scd__at >= ' ~ scd.scd_time_sql(pruned) ~ ')' if pruned else rows) }}
{% endmacro %}


{# One row about the delivery, and about the history and its journal before anything else is read from them. #}
{% macro scd_delivery_summary_sql(splice) -%}
  {%- set scd = dbt if dbt.scd_quote else fabricscd -%}
  {%- set checks = [scd.scd_survey(splice), scd.scd_journal_seal(splice.history, splice.journal)] -%}
select *
from (
    select count_big(*) as delivered, count_big(scd__fault) as faults,
        count_big(case when scd__note = 'undated' then 1 end) as undated
    from {{ splice.tables.rows }}
) as delivery
cross join {{ scd.scd_checks_sql(checks | select | list) }}{{ scd.scd_end_sql(splice.history) }}
{%- endmacro %}


{# The faulty keys of a work table, as `scd_refuse_faults` takes them. #}
{% macro scd_faulty_keys_sql(splice, name) -%}
(
    select distinct {{ splice.key_aliases | join(', ') }}, scd__fault as scd__event
    from {{ splice.tables[name] }}
    where scd__fault is not null
)
{%- endmacro %}
