{#
  For a change log, CTEs that end in `scd__deliveries`: the known ones and those that the table `log` adds, each with
    scd__stood, scd__stands  1 if it counted before this run, and if it does afterwards
    scd__repeats             1 if the journal need not hold it, since the one before says the same
    scd__news                1 if it may change the history, even where that is as the deliveries left it
#}
{% macro scd_log_deliveries_sql(backfill) -%}
  {%- set scd = dbt if dbt.scd_quote else fabricscd -%}
  {%- set log, key = backfill.tables.log, backfill.key_aliases | join(', ') -%}
  {%- set is_changed = "scd__origin in ('direct', 'derived') and scd__ends + " ~ scd.scd_is_filled_sql(backfill)
    ~ ' > 0' -%}
  {%- set changed = '(select * from ' ~ log ~ ' where ' ~ is_changed ~ ')' -%}
  {%- if backfill.probe.exists -%}
{{ scd.scd_known_sql(
  backfill, '(select ' ~ key ~ ', scd__date as scd__at from ' ~ log ~ ' where scd__adds = 1
        union all select ' ~ key ~ ', scd__at from ' ~ log ~ ' where ' ~ is_changed ~ ') as news'
) }},
{{ scd.scd_known_versions_sql(backfill) }},
{% endif -%}
scd__deliveries as (
    select {{ scd.scd_delivery_sql(backfill, scd.scd_added_delivery(backfill)) }},
        0 as scd__stood, 1 as scd__stands, 0 as scd__repeats, 1 as scd__news
    from {{ log }} where scd__adds = 1
  {%- if backfill.probe.exists %}
    union all
    select {{ scd.scd_delivery_sql(backfill, scd.scd_changed_delivery(backfill), 'known.') }}, 1,
        1 - coalesce(scd__ends, 0), 0, 1
    from scd__known as known
    left join {{ changed }} as changed
        on changed.scd__at = known.scd__at and changed.scd__entry = known.scd__entry
        and {{ scd.scd_all_match_sql(backfill.key, 'known', 'changed') }}
  {%- endif %}
)
{%- endmacro %}


{# What is `given` for the delivery that a row of that table adds. #}
{% macro scd_added_delivery(backfill) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set given = dict(
    scd.scd_unrecorded(backfill), at='scd__date', updated='scd__date', tag=scd.scd_tag_sql(backfill),
    state="case when scd__state in ('live', 'whole') then 'live' else 'flagged' end", unchanged='scd__unchanged',
  ) %}
  {% for alias, column in scd.scd_log(backfill).seconds.items() %}
    {% do given.update({alias: column.alias}) %}
  {% endfor %}
  {{ return(given) }}
{% endmacro %}


{# And for a known one, which that table may have filled in. #}
{% macro scd_changed_delivery(backfill) %}
  {% set given, choice = {}, 'case when scd__ends = 0 then changed.{0} else known.{0} end' %}
  {% for column in backfill.gained %}
    {% do given.update({
      column.alias: choice.format(column.alias), 'untracked': choice.format('scd__untracked'),
      'filled': choice.format('scd__filled'),
    }) %}
  {% endfor %}
  {{ return(given) }}
{% endmacro %}
