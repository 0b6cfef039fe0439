{# Queries that a run sends only when the staged changes raise a question. #}

{# Up to five keys, as text, of the first kind of fault, and how many have it. `faults` has the key and `scd__event`. #}
{% macro scd_examples_sql(plan, faults) -%}
  {%- set scd = dbt if dbt.scd_quote else fabricscd -%}
select top 5 scd__event as fault, count_big(*) over (partition by scd__event) as total,
    {{ scd.scd_key_text_sql(plan) }}
from {{ faults }} as faults
order by 1, 3{{ scd.scd_end_sql(plan.history) }}
{%- endmacro %}


{% macro scd_key_text_sql(plan, prefix='') -%}
  {%- set scd = dbt if dbt.scd_quote else fabricscd -%}
  {%- for part in plan.key -%}
left({{ scd.scd_as_text_sql(prefix ~ part.alias, part.type) }}, 60) as part_{{ loop.index }}{{ ', ' if not loop.last }}
  {%- endfor -%}
{%- endmacro %}


{% macro scd_staged_faults_sql(plan) -%}
  {%- set scd = dbt if dbt.scd_quote else fabricscd -%}
(
    select {{ scd.scd_stored_key_sql(plan, 'alias') }}, scd__event
    from {{ scd.scd_staged_sql(plan) }} as staged
    where {{ scd.scd_is_fault_sql() }}
)
{%- endmacro %}


{% macro scd_live_keys_sql(plan) -%}
  {%- set scd = dbt if dbt.scd_quote else fabricscd -%}
select count_big(*) as live
from (
    select distinct {{ plan.key_aliases | join(', ') }}
    from {{ scd.scd_stored_sql(plan, [], true, ['to', 'deleted']) }} as versions
    where {{ scd.scd_is_live_sql(plan) }}
) as live_keys{{ scd.scd_end_sql(plan.history) }}
{%- endmacro %}


{# How many rows the query gives now: all, or those of the keys in the derived table `keys`. #}
{% macro scd_source_rows_sql(plan, keys=none) -%}
  {%- set scd = dbt if dbt.scd_quote else fabricscd -%}
{{ scd.scd_use_workplace_sql(plan.history) }}
{{ plan.history.header -}}
with {{ scd.scd_source_sql(plan, plan.query) }}
select count_big(*) as given
from scd__source as source_data
  {%- if keys %}
join {{ keys }} as listed on {{ scd.scd_source_match_sql(plan, 'listed') }}
  {%- endif %}{{ scd.scd_end_sql(plan.history) }}
{%- endmacro %}


{# The first and the last of the ends of the keys' last versions, where none is open. #}
{% macro scd_last_ends_sql(plan) -%}
  {%- set scd = dbt if dbt.scd_quote else fabricscd -%}
select cast(min(last_end) as varchar(40)) as earliest, cast(max(last_end) as varchar(40)) as latest
from (
    select max(scd__to) as last_end
    from {{ scd.scd_stored_sql(plan, [], false, ['to']) }} as versions
    group by {{ plan.key_aliases | join(', ') }}
) as last_ends{{ scd.scd_end_sql(plan.history) }}
{%- endmacro %}


{# The statistics that dbt-fabric made on the columns `names`. They would block a change of type. #}
{% macro scd_blocking_statistics_sql(plan, names) -%}
  {%- set scd = dbt if dbt.scd_quote else fabricscd -%}
{{ scd.scd_use_sql(plan.history.database) }}
select distinct cast(s.name as nvarchar(128)) as name
from sys.stats as s
join sys.stats_columns as m on m.object_id = s.object_id and m.stats_id = s.stats_id
join sys.columns as c on c.object_id = m.object_id and c.column_id = m.column_id
where s.object_id = object_id({{ scd.scd_literal(plan.history.local) }}) and left(s.name, 11) = 'dbt_stats__'
    and c.name in ({% for name in names %}{{ scd.scd_literal(name) }}{{ ', ' if not loop.last }}{% endfor %});
{%- endmacro %}


{#
  For a key whose type changed: one source key that only `loose` types, by alias, would match to a stored key that
  the source lacks. Or, if `needs_a_match`, one source key when none at all matches.
#}
{% macro scd_estranged_key_sql(plan, loose, needs_a_match) -%}
  {%- set scd = dbt if dbt.scd_quote else fabricscd -%}
  {%- set key, tests = plan.key_aliases | join(', '), [] -%}
  {%- for part in plan.key -%}
    {%- set type = loose.get(part.alias) -%}
    {%- set read = 'try_cast({}.' ~ '{}' ~ ' as ' ~ type.sql ~ ')' if type else '{}.{}' -%}
    {%- set arrived, gone = read.format('arrived', part.alias), read.format('gone', part.alias) -%}
    {%- do tests.append(arrived ~ ' = ' ~ gone if type else scd.scd_matches_sql(arrived, gone, part.type)) -%}
  {%- endfor -%}
{{ scd.scd_use_workplace_sql(plan.history) }}
{{ plan.history.header -}}
with {{ scd.scd_source_sql(plan, plan.query) }},
scd__present as (select {{ key }} from scd__source),
scd__known as (select {{ key }} from {{ scd.scd_stored_sql(plan) }} as versions)
select top 1 {{ scd.scd_key_text_sql(plan, 'arrived.') }}
from (select * from scd__present except select * from scd__known) as arrived
left join (select *, 1 as scd__found from (select * from scd__known except select * from scd__present) as lost) as gone
    on {{ tests | join('\n        and ') }}
cross join (
    select count_big(*) as scd__matches from (select * from scd__present intersect select * from scd__known) as kept
) as matches
where gone.scd__found = 1{{ ' or scd__matches = 0' if needs_a_match }}{{ scd.scd_end_sql(plan.history) }}
{%- endmacro %}
