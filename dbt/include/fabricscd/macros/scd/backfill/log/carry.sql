{# `carry_forward`. #}

{# Under that setting, the columns that a row may leave unchanged: those that neither name nor place it. #}
{% macro scd_inherited_columns(plan) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set spec, inherited = plan.history, [] %}
  {% set placing = spec.unique_key + scd.scd_as_list(spec.updated_at) + plan.settings.order_by
    + plan.settings.sequence_by %}
  {% for column in plan.columns if plan.settings.carry_forward and not scd.scd_names_column(placing, column) %}
    {% do inherited.append(column) %}
  {% endfor %}
  {{ return(inherited) }}
{% endmacro %}


{# Those in which NULL says so. #}
{% macro scd_partial_columns(plan) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set given, inherited = plan.settings.carry_forward, scd.scd_inherited_columns(plan) %}
  {% set listed = inherited if given == 'all' else scd.scd_listed_columns('carry_forward', given, plan.columns) %}
  {% for column in listed | reject('in', inherited) %}
    {% do scd.scd_refuse_config(
      '`carry_forward` names `' ~ column.name ~ '`, which is in the key or puts the rows in order. Take it out.'
    ) %}
  {% endfor %}
  {{ return(listed) }}
{% endmacro %}


{#
  `scd__carried`: the rows, each with the last value that its key had in those columns. A delete has none, and in a
  row that was loaded without the setting, NULL is a value. A `giver` is twice the place of the row that has the
  value, plus 1 if an earlier run brought that.
#}
{% macro scd_carried_rows_sql(log) -%}
  {%- set scd = dbt if dbt.scd_quote else fabricscd -%}
  {%- set in_order, givers = log.by_part ~ ' order by scd__place', scd.scd_second_columns(log.partial, 'giver') -%}
  {%- set is_live, filled = "scd__state in ('live', 'whole')", [] -%}
  {%- set is_known = "scd__origin <> 'new' and " ~ is_live -%}
-- NULL means unchanged.
scd__traced as (
    select *
  {%- for alias, giver in givers.items() %},
        max(case when {{ alias }} is not null or scd__stands_alone = 1 then scd__giving end)
            over ({{ in_order }} rows unbounded preceding) as {{ giver.alias }}
  {%- endfor %}
    from (
        select *, 2 * scd__place + case when {{ is_known }} then 1 else 0 end as scd__giving,
            case when scd__counts = 1 and scd__state = 'live' and scd__origin <> 'direct' then 0
                else 1 end as scd__stands_alone
        from scd__ranked
    ) as marked
),
scd__copied as (
    select *
  {%- for alias, giver in givers.items() %},
        lag(case when {{ is_live }} then {{ alias }} end, cast(coalesce(scd__place - {{ giver.alias }} / 2, 0) as int))
            over ({{ in_order }}) as {{ log.seconds[alias].alias }}
    {%- do filled.append(alias ~ ' is null and ' ~ log.seconds[alias].alias ~ ' is not null') %}
  {%- endfor %}
    from scd__traced
),
scd__carried as (
    select *, case when {{ filled | join('\n            or ') }} then 1 else 0 end as scd__is_completed,
        cast(''
  {%- for column in log.inherited if log.probe.exists %}
            + case when {{ givers[column.alias].alias if column.alias in givers else 'scd__giving' }} % 2 = 1
                then '{{ scd.scd_column_mark(column.stored or column) }}' else '' end
  {%- endfor %} as varchar(8000)) as scd__unchanged
    from scd__copied
)
{%- endmacro %}


{# In the timeline, the columns that hold the values which a row gives a version. #}
{% macro scd_held_columns(backfill) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {{ return(scd.scd_second_columns(backfill.inherited if backfill.probe.exists else [], 'held')) }}
{% endmacro %}


{# More of its select list. Where a value was amended, a row that leaves it unchanged has it as the history does. #}
{% macro scd_held_values_sql(backfill) -%}
  {%- set scd = dbt if dbt.scd_quote else fabricscd -%}
  {%- for alias, held in scd.scd_held_columns(backfill).items() -%}
    {%- set value = scd.scd_small_hash_sql([dict(held, alias=alias)]) %},
            case when {{ scd.scd_last_sql(backfill, value, scd.scd_is_stored_sql()) }}
                    = {{ scd.scd_last_sql(backfill, value, "scd__kind = 'delivery' and scd__stood = 1") }}
                then {{ alias }}
                when scd__in_amendment = 1 and scd__stored = 1 and {{ scd.scd_has_mark_sql('scd__unchanged', held) }}
                then first_value({{ alias }})
                    over ({{ backfill.by_key }}, scd__holder order by scd__row rows unbounded preceding)
                else {{ alias }} end as {{ held.alias }}
  {%- endfor -%}
{%- endmacro %}
