{# Sending a run's batches. #}

{#
  A batch of `statements` that fill or read the plan's work tables. It may end in a setback, which the next plan avoids:
  Fabric may refuse to fill a #temp table from another database, or to widen a column in place.
#}
{% macro scd_run_batch_sql(plan, statements, stages=true, widens=false) %}
  {% set scd, setbacks = dbt if dbt.scd_quote else fabricscd, {} %}
  {% do setbacks.update({'ordinary_table': 'error_number() = 15816'}) if stages and plan.stage[0] == '#' %}
  {% do setbacks.update({'rebuild_columns': '@scd__widening = 1 and error_number() <> 1222'}) if widens %}
  {% set prelude = (plan.history.header if stages else '') ~ ('declare @scd__widening int = 0;\n' if widens else '') %}
  {{ return(scd.scd_batch_sql(plan.history, statements, setbacks, scd.scd_drop_ordinary_stage_sql(plan), prelude)) }}
{% endmacro %}


{# Sends a batch and returns its row. With `begin`, it joins or begins the transaction that the hooks share. #}
{% macro scd_send_batch(run, name, sql, begin=false) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set rows = scd.scd_send(run.log, name, scd.scd_caught_sql(sql) if run.catches_errors else sql, begin) %}
  {% do run.update({'begun': true}) if begin %}
  {# Some drivers keep quiet about an error that follows a result, so only the row shows that all went well. #}
  {{ return(rows[0] if rows else scd.scd_refuse('The warehouse did not confirm the batch. Run the snapshot again.')) }}
{% endmacro %}


{#
  Sends the run's one batch, and returns its row. `write` has its parts, of which `stage` and the last three may be left
  out. `scd_judged_write_sql` explains those that follow the checks.

    stage     statements that fill the staging table, before the transaction
    checks    what the transaction starts with
    verdicts, preparations, changes, when
    widens    whether the preparations try ALTER COLUMN
#}
{% macro scd_send_write(run, plan, name, write) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set is_shared, stage = run.shares or plan.probe.in_transaction, write.get('stage') %}
  {% if stage and is_shared and not plan.probe.in_transaction %}
    {# dbt sends the BEGIN of a transaction that hooks share ahead of the batch, so staging has to go first. #}
    {% set row = scd.scd_send_batch(run, 'stage', scd.scd_run_batch_sql(plan, [stage, 'select null as verdict;'])) %}
    {{ return(row if row['verdict'] else scd.scd_send_write(run, plan, name, dict(write, stage=none))) }}
  {% endif %}

  {# A dry run rests on nothing in the history's catalog, which may be in another database. #}
  {% set checks = write.checks | select | rejectattr('catalog') if run.is_dry else write.checks %}
  {% set checks = ([scd.scd_stage_check(plan)] + checks | list) | select | list %}
  {% set writing = scd.scd_judged_write_sql(
    checks, write.verdicts, [] if run.is_dry else write.preparations, [] if run.is_dry else write.changes, write.when
  ) %}
  {% do run.update({'staged': scd.scd_ordinary_work_relations(plan)}) if is_shared %}
  {% set sql = scd.scd_run_batch_sql(plan, [
    scd.scd_fresh_start_sql() if not is_shared,
    stage,
    scd.scd_transaction_sql(plan.history, [scd.scd_recheck_sql(plan.history, checks), writing], is_shared),
    scd.scd_drop_spent_tables_sql(plan) if run.is_dry or not is_shared or plan.stage[0] == '#',
    scd.scd_verdict_row_sql(checks | rejectattr('catalog') | list),
  ], stage is string, write.widens and not run.is_dry) %}
  {{ return(scd.scd_send_batch(run, name, sql, is_shared)) }}
{% endmacro %}


{# Drops the work tables once they have served. On Fabric that costs as much as a query, so a small #temp one stays. #}
{% macro scd_drop_spent_tables_sql(plan) -%}
  {%- set rows = '@scd__writes' ~ (' + @scd__delivered' if plan.route == 'backfill' else '') -%}
if @scd__verdict is null{{ ' and ' ~ rows ~ ' > 100000' if plan.stage[0] == '#' and plan.probe.exists }}
begin
    {{ (dbt if dbt.scd_quote else fabricscd).scd_drop_work_tables_sql(plan) | indent }}
end;
{%- endmacro %}


{% macro scd_ordinary_work_relations(plan) %}
  {% set history, relations = plan.history, [] %}
  {% for table in plan.work_tables if table[0] != '#' %}
    {% do relations.append(api.Relation.create(history.database, history.schema, table.split('.')[-1], 'table')) %}
  {% endfor %}
  {{ return(relations) }}
{% endmacro %}


{% macro scd_drop_stage(run, plan) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set sql = scd.scd_drop_ordinary_stage_sql(plan) %}
  {% set use = scd.scd_use_workplace_sql(plan.history) %}
  {% do scd.scd_send(run.log, 'clean up', use ~ '\n' ~ sql) if sql %}
{% endmacro %}


{# The outcome of a try that must be made again, as the verdict in `row` says. After an error, no table is left. #}
{% macro scd_setback(run, plan, row) %}
  {% do (dbt if dbt.scd_quote else fabricscd).scd_drop_stage(run, plan) if not row.get('number') %}
  {{ return({'setback': row['verdict'], 'row': row}) }}
{% endmacro %}
