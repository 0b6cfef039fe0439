{# Keeping the deliveries true to the config: to its kind of source, its key and its scope. #}

{#
  What the deliveries need before a change log or extracts are loaded: `statements`, which are part of the run
  `journal.run`, and `warnings`. `before` is the journal until they have run, and `rows` what stands in for it.
#}
{% macro scd_fit_deliveries(history, journal, before, log) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set fit, last = {'statements': [], 'warnings': [], 'rows': before.rows}, journal.last %}
  {% if not scd.scd_is_backfill(history.settings) or not history.probe.exists
    or scd.scd_upgrades_deliveries(history, before) %}
    {{ return(fit) }}
  {% endif %}
  {% set layout = scd.scd_next_layout(history, last) %}
  {% if layout == last.layout and last.route == 'backfill' %}
    {{ return(fit) }}
  {% endif %}
  {% set carries_on, statements = last.layout and last.layout.source == layout.source, [] %}
  {% if carries_on %}
    {% set rekeying = scd.scd_rekey(history, journal, before, log) %}
    {% do statements.extend(rekeying.statements) %}
    {% do fit.warnings.extend(rekeying.warnings) %}
  {% elif last.layout %}
    {% do statements.append(scd.scd_record_sql(
      history, journal, [scd.scd_endings_sql(journal, "scd__type <> 'version'")]
    )) %}
  {% endif %}
  {% if not carries_on or last.route != 'backfill' %}
    {% do statements.append(scd.scd_record_sql(
      history, journal, [scd.scd_unrecorded_deliveries_sql(history, journal)], true
    )) %}
  {% endif %}
  {% if not carries_on %}
    {% set versions = '(select * from ' ~ scd.scd_standing_sql(before, 'version') ~ ') as entries' %}
    {% set inferred = scd.scd_unrecorded_deliveries_sql(history, dict(before, rows=versions)) %}
    {% do fit.update({'rows': '(' ~ scd.scd_with_runs_sql(journal, inferred, 1) ~ ') as entries'}) %}
  {% endif %}
  {% do statements.append(scd.scd_extend_run_sql(history, journal, scd.scd_layout_values(layout))) %}
  {{ return(dict(fit, statements=scd.scd_each_exec_sql(statements))) }}
{% endmacro %}


{# The layout that the config gives. A change log keeps the order of the `last` run, until the user accepts another. #}
{% macro scd_next_layout(history, last) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set layout = scd.scd_layout(history) %}
  {% set time = last.layout and last.layout.time %}
  {% set is_kept = time and layout.time and time not in scd.scd_same_log_times(history) %}
  {% set was_hashed = last.ordering and layout.time and last.ordering not in scd.scd_hashed_log_times(history) %}
  {% set is_accepted = scd.scd_flag_var('scd_accept_updated_at') %}
  {{ return(dict(layout, time=time or 'unknown') if (is_kept or was_hashed) and not is_accepted else layout) }}
{% endmacro %}


{% macro scd_layout_values(layout) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {{ return({'route': "'backfill'", 'layout': scd.scd_layout_literal(layout)}) }}
{% endmacro %}


{# A query for the deliveries that the versions stand for, after the last one that the journal has. #}
{% macro scd_unrecorded_deliveries_sql(history, journal) -%}
  {%- set scd = dbt if dbt.scd_quote else fabricscd -%}
  {%- set inferred -%}
select * from ({{ scd.scd_inferred_deliveries_sql(history, journal, scd.scd_standing_sql(journal, 'version')) }})
    as inferred
    cross join (select max(scd__at) as scd__last_at from {{ journal.rows }} where {{ scd.scd_stands_sql() }}) as latest
    where scd__last_at is null or scd__at > scd__last_at
  {%- endset -%}
{{ scd.scd_with_inferred_dates_sql(history, journal, inferred) }}
{%- endmacro %}
