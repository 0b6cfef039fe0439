{# The rules of history, each with the condition under which a version breaks it. #}
{% macro scd_history_rules(history, allow_gaps=true) %}
  {% set horizon = (dbt if dbt.scd_quote else fabricscd).scd_history_horizon_sql(history) %}
  {% set is_one_of_several = 'scd__is_open = 1 and scd__open_versions > 1' %}
  {% set rules = {
    'several_open_versions': is_one_of_several,
    'overlap': 'scd__from < scd__to and scd__from < scd__covered and not (' ~ is_one_of_several ~ ')',
    'empty_interval': 'scd__is_open = 0 and scd__from = scd__to',
    'reversed_interval': 'scd__from > scd__to',
    'future_start': 'scd__from > ' ~ horizon,
    'future_end': 'scd__is_open = 0 and scd__to > ' ~ horizon,
    'duplicate_id': 'scd__id_uses > 1 and ' ~ history.meta.scd_id.quoted ~ ' is not null',
    'missing_id': history.meta.scd_id.quoted ~ ' is null',
  } %}
  {{ return(rules if allow_gaps else dict(rules, gap='scd__from < scd__to and scd__from > scd__covered')) }}
{% endmacro %}


{# The versions with `scd__is_open`, since one can also really end at the last instant. #}
{% macro scd_flagged_versions_sql(history, key) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set is_open = 'case when ' ~ scd.scd_history_open_sql(history) ~ ' then 1 else 0 end as scd__is_open' %}
  {{ return(scd.scd_history_versions_sql(history, key, ['*', is_open])) }}
{% endmacro %}


{# A derived table of the versions, with 1 or 0 in `scd__<rule>`. `columns` adds what further rules need. #}
{% macro scd_judged_versions_sql(history, key, rules, columns=[]) -%}
  {%- set scd = dbt if dbt.scd_quote else fabricscd -%}
  {%- set earlier = 'scd__from, scd__to rows between unbounded preceding and 1 preceding' -%}
  {#- In the same order, so that one sort serves both. -#}
  {%- set whole = 'scd__from, scd__to rows between unbounded preceding and unbounded following' -%}
(
    select *
  {%- for name, condition in rules.items() %},
        case when {{ condition }} then 1 else 0 end as scd__{{ name }}
  {%- endfor %}
    from (
        select *,
  {%- for column in columns %}
            {{ column }},
  {%- endfor %}
            max(case when scd__from < scd__to then scd__to end)
                {{ scd.scd_history_over_sql(key, earlier) }} as scd__covered,
            sum(scd__is_open)
                {{ scd.scd_history_over_sql(key, whole) }} as scd__open_versions,
            count(*) over (partition by {{ history.meta.scd_id.quoted }}) as scd__id_uses
        from {{ scd.scd_flagged_versions_sql(history, key) }} as versions
    ) as measured
)
{%- endmacro %}


{# A FROM clause with a row for each version and `broken_rule`. #}
{% macro scd_history_faults_sql(history, key, rules, columns=[]) -%}
{{ (dbt if dbt.scd_quote else fabricscd).scd_judged_versions_sql(history, key, rules, columns) }} as judged
join (select '{{ rules | join("' as broken_rule union all select '") }}' as broken_rule) as rules
  {%- for name in rules %}
    {{ 'on' if loop.first else 'or' }} broken_rule = '{{ name }}' and scd__{{ name }} = 1
  {%- endfor %}
where scd__{{ rules | join(' + scd__') }} > 0
{%- endmacro %}


{# `columns` that give each version the values of the one before, and 1 in `same` if all but `ignored` are alike. #}
{% macro scd_history_likeness(history, ignored, window, end='scd__to') %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set columns = [
    'lag(' ~ end ~ ') ' ~ window ~ ' as scd__before', 'lag(scd__deleted) ' ~ window ~ ' as scd__was_deleted',
  ] %}
  {% set tests = ['scd__deleted = scd__was_deleted'] %}
  {% for column in history.data if column not in ignored %}
    {% set value = scd.scd_comparable(history.probe, column) %}
    {% do columns.append('lag(' ~ value.sql ~ ') ' ~ window ~ ' as scd__was' ~ loop.index) %}
    {% do tests.append(scd.scd_same_sql(value.sql, 'scd__was' ~ loop.index, value.type)) %}
  {% endfor %}
  {{ return({'columns': columns, 'same': 'case when ' ~ tests | join('\n            and ') ~ ' then 1 else 0 end'}) }}
{% endmacro %}


{# The `rules`, with those for versions that repeat or rival the one before, and the `columns` that these need. #}
{% macro scd_damage_rules(history, key, ignored=[]) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set window = scd.scd_history_over_sql(key, 'scd__from, scd__to') %}
  {% set like = scd.scd_history_likeness(history, ignored, window) %}
  {% set shares_interval = 'scd__from < scd__to and scd__from = scd__prior_from and scd__to = scd__before' %}
  {{ return({
    'rules': dict(
      scd.scd_history_rules(history),
      phantom='scd__from < scd__to and scd__from <= scd__before and ' ~ like.same ~ ' = 1',
      conflict=shares_interval ~ ' and ' ~ like.same ~ ' = 0',
    ),
    'columns': like.columns + ['lag(scd__from) ' ~ window ~ ' as scd__prior_from'],
  }) }}
{% endmacro %}
