{#
  Tries each construct that the adapter and the package rely on beyond Fabric's documentation, and then plays tiny
  snapshots, in a schema of its own that it removes. `table` names a table in another database, such as a lakehouse.
  No row of it is read.
#}
{% macro scd_doctor(table=none, schema=none, database=none) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% do scd.scd_require_dbt_1() %}
  {% set probe = scd.scd_probe(scd.scd_table_names(target.database, 'scd_doctor', 'numbers')) %}
  {% set scratch = scd.scd_doctor_schema(probe.now) ~ local_md5(invocation_id)[:6] %}
  {% set elsewhere = scd.scd_doctor_elsewhere(table, schema, database) %}
  {% do scd.scd_fetch(scd.scd_exec_sql('create schema ' ~ scratch) ~ ';\nselect 1 as made;') %}
  {% set server = 'the embedded engine, which says nothing of Fabric,' if target.get('path') else 'the warehouse' %}
  {% do log('Trying ' ~ server ~ ' in the schema ' ~ scratch, info=true) %}

  {% set failures = [] %}
  {% for construct in scd.scd_constructs(probe, scratch) + [scd.scd_construct_elsewhere(probe, elsewhere)] %}
    {% do scd.scd_doctor_say(construct.name, scd.scd_doctor_verdict(probe, scratch, construct), failures) %}
  {% endfor %}
  {% do scd.scd_doctor_rehearse(scratch, failures) %}
  {% do log(scd.scd_doctor_timing(scratch), info=true) %}

  {% do scd.scd_doctor_clean_up(probe, scratch) %}
  {% do log(
    failures | length ~ ' did not hold. docs/doctor.md says what relies on each.'
    if failures else 'All that was tried holds.', info=true
  ) %}
{% endmacro %}


{% macro scd_doctor_say(name, outcome, failures) %}
  {% set verdict, detail = outcome %}
  {% do failures.append(name) if verdict in ('FAILS', 'WRONG') %}
  {% do log('  ' ~ verdict.ljust(9) ~ name ~ (': ' ~ detail if detail else ''), info=true) %}
{% endmacro %}


{# Each rehearsal in both kinds of staging table. One whose errors cannot be caught is skipped after a failure. #}
{% macro scd_doctor_rehearse(scratch, failures) %}
  {% set scd, failed = dbt if dbt.scd_quote else fabricscd, [] %}
  {% for in_tables in (true, false) %}
    {% for rehearsal in scd.scd_rehearsals() %}
      {% set name = rehearsal.name ~ (', staged in a table' if in_tables else ', staged in #temp') %}
      {% set is_risky = failed and not in_tables and scd.scd_is_backfill(scd.scd_settings(rehearsal)) %}
      {% set outcome = ['skipped', 'after a failure, it might stop the doctor'] if is_risky
        else scd.scd_doctor_play(scratch, loop.index, rehearsal, in_tables) %}
      {% do scd.scd_doctor_say(name, outcome, failed) %}
    {% endfor %}
  {% endfor %}
  {% do failures.extend(failed) %}
{% endmacro %}


{% macro scd_doctor_schema(time) %}
  {{ return('scd_doctor_' ~ modules.re.sub('\\D', '', time[:19]) ~ '_') }}
{% endmacro %}


{# Removes its own schema, and any that a run over an hour ago was stopped from removing. #}
{% macro scd_doctor_clean_up(probe, scratch) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set query = "select cast(name as varchar(128)) as name from sys.schemas where name like 'scd%doctor%';" %}
  {% for name in scd.scd_fetch(query) | map(attribute='name') if name == scratch
      or modules.re.fullmatch('scd_doctor_\\d{14}_[0-9a-f]{6}', name)
      and name < scd.scd_doctor_schema(scd.scd_time_plus(probe.now, -1)) %}
    {% set tables = scd.scd_fetch(
      "select cast(name as varchar(128)) as name from sys.tables where schema_id = schema_id('" ~ name ~ "');"
    ) | map(attribute='name') %}
    {% set drops = scd.scd_doctor_sweep_sql(name) ~ '\n'
      ~ scd.scd_drop_tables_sql({'database': target.database, 'schema': name}, tables) %}
    {% set problem = scd.scd_doctor_try([drops, 'drop schema ' ~ name], '1').problem %}
    {% do exceptions.warn('The schema ' ~ name ~ ' could not be removed. ' ~ problem) if problem %}
  {% endfor %}
{% endmacro %}


{% macro scd_doctor_elsewhere(table, schema, database) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% if not (table or schema or database) %}
    {{ return(none) }}
  {% elif not (table and database) %}
    {% do scd.scd_refuse('Give both `table` and `database`, and `schema` unless it is dbo.') %}
  {% endif %}
  {{ return(scd.scd_table_names(database | string, (schema or 'dbo') | string, table | string).table) }}
{% endmacro %}


{# A word and what goes with it. Each construct starts from a fresh table, so that no failure causes another. #}
{% macro scd_doctor_verdict(probe, scratch, construct) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% if construct.skip or construct.fabric and not probe.fabric or construct.not_babelfish and probe.babelfish %}
    {{ return(['skipped', construct.skip or 'never sent to this kind of server']) }}
  {% endif %}
  {% set steps = construct.steps or [] %}
  {% set fresh = [scd.scd_doctor_sweep_sql(scratch), scd.scd_doctor_numbers_sql(scratch)]
    if scratch in (steps + [construct.temp, construct.answer]) | join else [] %}
  {% set outcome = scd.scd_doctor_try(fresh + steps, construct.answer, construct.temp) %}
  {% if outcome.problem %}
    {{ return(['FAILS', outcome.problem]) }}
  {% elif outcome.answer not in scd.scd_as_list(construct.expected) %}
    {{ return(['WRONG', 'gave ' ~ outcome.answer ~ ', not ' ~ scd.scd_as_list(construct.expected)[0]]) }}
  {% endif %}
  {{ return(['holds', outcome.answer if construct.expected is not string else none]) }}
{% endmacro %}


{#
  Runs `steps`, each as a batch of its own, and gives the expression `answer` as text, or the `problem`. Inside EXEC,
  even an error in compiling reaches the CATCH, so nothing is raised in Jinja. `temp` shares the answer's batch.
#}
{% macro scd_doctor_try(steps, answer, temp=none) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set statements = [] %}
  {% set last = 'declare @answer varchar(200);\n' ~ (temp or '') ~ '\nset @answer = cast(' ~ answer
    ~ ' as varchar(200));\nselect @answer as answer, cast(null as varchar(1)) as problem;' %}
  {% for step in steps + [last] %}
    {% do statements.append(scd.scd_exec_sql(step) ~ ';') %}
  {% endfor %}
  {% set row = scd.scd_fetch(
    'drop table if exists #scd__doctor;\nbegin try\n' ~ statements | join('\n') ~ '\nend try\nbegin catch\n'
    ~ 'if @@trancount > 0 rollback transaction;\n'
    ~ "select cast(null as varchar(1)) as answer, concat(error_message(), ' (', error_number(), ')') as problem;\n"
    ~ 'end catch;'
  )[0] %}
  {{ return({'answer': row['answer'], 'problem': row['problem'] and row['problem'].split() | join(' ')}) }}
{% endmacro %}


{# Drops all that a construct may leave. #}
{% macro scd_doctor_sweep_sql(scratch) -%}
drop view if exists {{ scratch }}.shown;
drop function if exists {{ scratch }}.twice;
drop table if exists {{ scratch }}.numbers;
drop table if exists {{ scratch }}.other;
{%- endmacro %}


{% macro scd_doctor_numbers_sql(scratch) -%}
create table {{ scratch }}.numbers (n int not null, word varchar(5) null);
insert into {{ scratch }}.numbers values (1, 'a'), (2, 'A'), (3, 'b');
{%- endmacro %}


{# The middle one of five tries of each. #}
{% macro scd_doctor_timing(scratch) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set count, medians = '(select count(*) from ' ~ scratch ~ '.numbers)', [] %}
  {% set fresh = [scd.scd_doctor_sweep_sql(scratch), scd.scd_doctor_numbers_sql(scratch)] %}
  {% set problem = scd.scd_doctor_try(fresh, count).problem %}
  {% for value in ['1', count] if not problem %}
    {% set times = [] %}
    {% for attempt in range(5) %}
      {% set started = modules.datetime.datetime.now() %}
      {% do scd.scd_fetch('select ' ~ value ~ ' + ' ~ attempt ~ ' as answer;') %}
      {% do times.append((modules.datetime.datetime.now() - started).total_seconds() * 1000) %}
    {% endfor %}
    {% do medians.append((times | sort)[2] | round | int) %}
  {% endfor %}
  {{ return('No time was taken: ' ~ problem if problem else
    'A round trip takes ' ~ medians[0] ~ ' ms, and one that counts three rows takes ' ~ medians[1] ~ ' ms.') }}
{% endmacro %}
