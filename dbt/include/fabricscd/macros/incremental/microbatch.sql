{#
  A batch replaces its period. With a `unique_key` it is merged instead, as on dbt-fabric.
  If as many rows of the period arrive as were staged, none is outside it, and no statement need look.
#}
{% macro fabricscd__get_incremental_microbatch_sql(arg_dict) -%}
  {%- if arg_dict.unique_key -%}
    {{ return(get_incremental_merge_sql(arg_dict)) }}
  {%- endif -%}
  {%- set target, staging = arg_dict.target_relation, arg_dict.temp_relation -%}
  {%- set period = fabricscd_period_sql(arg_dict.get('plain_times', [])) -%}
{{ fabricscd_delete_sql(target, [period] + dbt.scd_as_list(arg_dict.incremental_predicates)) }}
{{ fabricscd_append_sql(target, staging, arg_dict.dest_columns, where=period) }}
if @@rowcount <> {{ arg_dict.get('staged_rows', -1) }}
begin
{{ fabricscd_require_period_sql(staging) }}
end;
{%- endmacro %}


{% macro fabricscd_replaces_a_period() %}
  {{ return(fabricscd_strategy_name() == 'microbatch' and model.batch and not config.get('unique_key')) }}
{% endmacro %}


{# `plain_times` names the columns that are known to have no offsets. #}
{% macro fabricscd_period_sql(plain_times=[]) %}
  {% set column, batch = config.get('event_time'), model.batch %}
  {{ return(this.event_time_predicate(
    column, batch.event_time_start, batch.event_time_end, has_offsets=column not in plain_times
  )) }}
{% endmacro %}


{# Another batch would delete a row from outside the period, and this one would add it again on each run. #}
{% macro fabricscd_require_period_sql(staging) -%}
  {%- set message = 'The batch has a row whose `' ~ config.get('event_time') ~ '` is NULL or outside its period, '
    ~ 'which is in UTC. Nothing was changed. Give each parent its `event_time`, and keep that time in the model: '
    ~ "convert one with an offset by AT TIME ZONE 'UTC' before you cast it. Or give the model a `unique_key`." -%}
if exists (
  select 1 from {{ staging }}
  where case when {{ fabricscd_period_sql() }} then 0 else 1 end = 1
) throw 50000, {{ dbt.scd_literal(message | replace('%', '%%')) }}, 1;
{%- endmacro %}
