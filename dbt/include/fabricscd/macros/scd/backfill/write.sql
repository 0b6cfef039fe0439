{# What a backfill writes beyond a plain run's merge. #}

{# Statements that restate and remove versions. They follow the merge, which must find the open ones unchanged. #}
{% macro scd_restate_sql(splice, summary) -%}
  {%- set scd = dbt if dbt.scd_quote else fabricscd -%}
  {%- if summary.restated > summary.removed or summary.closed_twins -%}
update history set
    {%- set staged = scd.scd_staged_names(splice) %}
    {%- for column in splice.all_columns %}
      {%- set value = staged[column.alias] %}
    {{ column.target }} = {{ 'coalesce(' ~ value ~ ', history.' ~ column.target ~ ')'
        if column is sameas splice.meta.updated_at else value }}
      {{- ',' if not loop.last }}
    {%- endfor %}
{{ scd.scd_named_versions_sql(splice, ['restated', 'twin']) }}{{ scd.scd_end_sql(splice.history) }}
{% endif -%}
  {%- if summary.removed -%}
delete history
{{ scd.scd_named_versions_sql(splice, ['removed']) }}{{ scd.scd_end_sql(splice.history) }}
  {%- endif -%}
{%- endmacro %}


{# A FROM clause that joins the staged rows with these `events` to the versions that they name. #}
{% macro scd_named_versions_sql(splice, events) -%}
  {%- set scd = dbt if dbt.scd_quote else fabricscd -%}
  {%- set id, history, staged = splice.meta.scd_id, scd.scd_altered_history(splice), scd.scd_staged_names(splice) -%}
from {{ history.local }} as history
join {{ scd.scd_staged_beside_history_sql(splice, splice.stage, ['scd__stored_from']) }}
    on {{ staged.scd__event }} in ('{{ events | join("', '") }}')
        and staged.scd__stored_from = {{ scd.scd_history_time_sql(history, 'valid_from', 'history.') }}
        and {{ scd.scd_history_id_sql(history, staged[id.alias]) }}
            = {{ scd.scd_history_id_sql(history, 'history.' ~ id.target) }}
        and {{ scd.scd_finds_key_sql(splice) }}
{%- endmacro %}


{# True for a row of the timeline that the history will not show, or that outdates an entry of the journal. #}
{% macro scd_is_remembered_sql(splice) -%}
scd__counts = 1 and scd__origin in ('new', 'version', 'end') and (
        scd__event is null or scd__state <> 'live'
            or scd__overrides = 1{{ " or scd__origin = 'new'" if splice.overwritten }}
    ) or scd__counts = 0 and scd__changed = 1 and scd__overrides = 1
{%- endmacro %}


{# The statement that adds those sightings to the journal, and the extracts' dates. #}
{% macro scd_remember_sql(splice) -%}
  {%- set scd = dbt if dbt.scd_quote else fabricscd -%}
insert into {{ splice.journal.entries }} (
    {{ (splice.columns + [splice.meta.updated_at]) | map(attribute='target') | join(', ') }},
    scd__run, scd__kind, scd__state, scd__at
)
select {{ splice.columns | map(attribute='alias') | join(', ') }}, scd__updated,
    {{ splice.journal.run }}, 'row', case when scd__counts = 1 then scd__state else 'void' end, scd__at
from {{ splice.tables.timeline }}
where {{ scd.scd_is_remembered_sql(splice) }}
  {%- if splice.extract %}
union all
select {% for column in splice.columns %}{{ column.alias if column in splice.scope else 'null' }}, {% endfor %}null,
    {{ splice.journal.run }}, 'extract', case when scd__applied = 1 then 'applied' else 'inferred' end, scd__at
from {{ splice.tables.extracts }}
where scd__journalled = 0 or scd__applied = 1
  {%- endif %}{{ scd.scd_end_sql(splice.history) }}
{%- endmacro %}
