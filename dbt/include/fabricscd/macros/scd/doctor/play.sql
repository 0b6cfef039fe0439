{# Plays the rehearsals through the engine's own routes, without the project's overrides. #}

{# A word and what goes with it. The rehearsal stages in ordinary tables if `in_tables`, or else in #temp ones. #}
{% macro scd_doctor_play(scratch, number, rehearsal, in_tables) %}
  {% set scd, name = dbt if dbt.scd_quote else fabricscd, 'history_' ~ number ~ ('_t' if in_tables else '') %}
  {% set config = dict({
    'unique_key': 'id', 'strategy': 'timestamp', 'updated_at': 'stamp', 'hard_deletes': 'invalidate',
    'query_tag': 'scd_doctor',
  }, **rehearsal.config) %}
  {% set node = {'name': name, 'database': target.database, 'schema': scratch, 'config': config} %}
  {% for step in rehearsal.runs %}
    {% do config.update(step.get('config', {})) %}
    {% set problem = scd.scd_doctor_try([scd.scd_doctor_source_sql(scratch, step)], '1').problem
      or scd.scd_doctor_run(scd.scd_spec(node), 'select * from ' ~ scratch ~ '.source', in_tables) %}
    {% if problem %}
      {{ return(['FAILS', problem]) }}
    {% endif %}
  {% endfor %}
  {% set history = scd.scd_doctor_history(scd.scd_spec(node)) %}
  {{ return(['holds', none] if history == rehearsal.history
    else ['WRONG', 'gave ' ~ history ~ ', not ' ~ rehearsal.history]) }}
{% endmacro %}


{#
  One run. Returns the warehouse's message if it fails. For that each batch runs inside EXEC, with which its #temp
  tables end. A backfill needs them from one batch to the next, so with #temp tables its errors are raised.
#}
{% macro scd_doctor_run(spec, sql, in_tables) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set run = dict(
    scd.scd_new_run(dict(spec, ignores_overrides=true), sql), is_dry=false, log=none,
    catches_errors=in_tables or not scd.scd_is_backfill(spec.settings),
  ) %}
  {% set fallbacks = ['ordinary_table'] if in_tables else [] %}
  {% for _ in range(3) %}
    {% set history = scd.scd_history_of(run.spec, probe=scd.scd_probe(run.spec)) %}
    {% set beside = ['build_beside'] if in_tables and not history.probe.exists else [] %}
    {% set plan = scd.scd_plan(history, sql, fallbacks + beside) %}
    {% set outcome = scd.scd_try(run, plan) %}
    {% if not outcome.setback %}
      {{ return(none) }}
    {% elif outcome.setback not in ('thorough', 'rebuild_columns') %}
      {% set row = outcome.row %}
      {{ return(row['problem'].split() | join(' ') ~ ' (' ~ row['number'] ~ ')' if row.get('number')
        else 'it planned again for no reason: ' ~ outcome.setback) }}
    {% endif %}
    {% do fallbacks.append(outcome.setback) %}
  {% endfor %}
  {{ return('it planned again and again: ' ~ fallbacks | join(', ')) }}
{% endmacro %}


{% macro scd_doctor_source_sql(scratch, step) -%}
drop table if exists {{ scratch }}.source;
create table {{ scratch }}.source (id int, word varchar({{ step.get('size', 5) }}), stamp datetime2(6));
insert into {{ scratch }}.source values
  {%- for id, word, day in step.rows %}
    ({{ 'null' if id is none else id }}, '{{ word }}', '2001-01-0{{ day }}'){{ ';' if loop.last else ',' }}
  {%- endfor -%}
{%- endmacro %}


{# The versions as text, such as `1 a 1-2` for one from the 1st to the 2nd, and then the journal's runs. #}
{% macro scd_doctor_history(spec) %}
  {% set scd, runs = dbt if dbt.scd_quote else fabricscd, [] %}
  {% set versions = scd.scd_fetch(
    "select concat(coalesce(cast(id as varchar(9)), 'NULL'), ' ', word, ' ', day(dbt_valid_from), '-', case"
    ~ " when year(dbt_valid_to) = 9999 then 'never' when year(dbt_valid_to) > 2001 then 'now'"
    ~ ' else cast(day(dbt_valid_to) as varchar(2)) end) as shown from ' ~ spec.table ~ ';'
  ) | map(attribute='shown') | sort %}
  {% set query = 'select run, versions from ' ~ scd.scd_journal_tables(spec).runs.table ~ ' order by run;' %}
  {% for row in (scd.scd_fetch(query) if scd.scd_wants_journal(spec) else []) %}
    {% do runs.append('run ' ~ row['run'] ~ ' of ' ~ row['versions'] ~ ' versions') %}
  {% endfor %}
  {{ return([versions | join(', '), runs | join(', ')] | select | join('; ')) }}
{% endmacro %}
