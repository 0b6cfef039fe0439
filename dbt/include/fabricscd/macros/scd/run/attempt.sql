{#
  What lasts through all the tries of a run of the query `sql`, and the one thing in the engine that changes:

    log             the batches sent so far, or none if they are not saved
    fallbacks       the setbacks met so far, which the next plan avoids
    shares          whether hooks or grants share the write's transaction; `begun`, whether that is open
    staged          the ordinary work tables that are dropped once that transaction has ended
    repeatable      whether a new session may do it all again; `creating`, whether the table is being created
    hook_committed  whether a hook has made something permanent, so that no try may follow
    has_hooks       whether pre-hooks have run in it. The journal has their writes as `own_run`, if that is set, which
                    started at a time in `recorded`
    notes           for the result line
    catches_errors  whether a batch that fails returns the verdict `failed`, for `scd_doctor`
#}
{% macro scd_new_run(spec, sql) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% do scd.scd_check_var_names() %}
  {{ return({
    'spec': dict(spec, source_names=scd.scd_source_names(sql)), 'sql': sql,
    'is_dry': scd.scd_flag_var('scd_dry_run'), 'log': [],
    'fallbacks': ['ordinary_table'] if scd.scd_flag_var('scd_stage_in_table') else [],
    'shares': false, 'begun': false, 'staged': [], 'repeatable': false, 'creating': false, 'hook_committed': false,
    'has_hooks': false, 'own_run': none, 'recorded': [], 'notes': [], 'catches_errors': false,
  }) }}
{% endmacro %}


{#
  The whole run, from its in-transaction hooks to the commit. Returns the outcome: a summary and the alterations.
  The adapter calls it again if another run won. A dry run has no hooks, since they might write.
#}
{% macro scd_attempt(run) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% do scd.scd_start_transaction(run) if not run.is_dry %}
  {% for _ in range(12) %}
    {% set probe = scd.scd_probe(run.spec, run.log, 'ordinary_table' in run.fallbacks) %}
    {% do scd.scd_join_transaction(run, probe) %}
    {% set plan = scd.scd_plan_run(run, probe) %}
    {% set outcome = scd.scd_try(run, plan) %}
    {% if run.shares and not (run.is_dry or outcome.setback) %}
      {% set outcome = scd.scd_finish_transaction(run, probe) or outcome %}
    {% endif %}
    {% if not outcome.setback %}
      {% do scd.scd_warn_about_columns(plan, outcome.alterations) %}
      {% do scd.scd_sweep(run, probe) if probe.scratch_tables and not run.is_dry %}
      {{ return(outcome) }}
    {% elif outcome.setback == 'conflict' and not scd.scd_package_retries(run) %}
      {% do scd.scd_refuse_conflict(outcome.row) %}
    {% endif %}
    {% do run.fallbacks.append(outcome.setback) %}
    {% do scd.scd_restart_transaction(run) if outcome.row.get('number') and not run.is_dry %}
  {% endfor %}
  {% do scd.scd_refuse('The warehouse refused every way to run the snapshot: ' ~ run.fallbacks | join(', ') ~ '.') %}
{% endmacro %}


{# One try, by the plan's route. Returns an outcome, or a `setback` with the `row` that tells of it. #}
{% macro scd_try(run, plan) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set journal = scd.scd_journal_for_run(run, plan) %}
  {{ return(journal if journal and journal.setback else scd['scd_run_' ~ plan.route](run, plan, journal)) }}
{% endmacro %}


{# `scd_attempt` under the adapter, which can drop the work tables if a hook fails. #}
{% macro scd_tidy_attempt(run) %}
  {{ return(adapter.tidy_up_on_failure((dbt if dbt.scd_quote else fabricscd).scd_attempt, run)) }}
{% endmacro %}


{# The adapter starts again by itself, after a pause. The package cannot tell whether a hook has committed. #}
{% macro scd_package_retries(run) %}
  {% set has_hooks = not run.is_dry and (pre_hooks + post_hooks) | selectattr('transaction') | list %}
  {{ return(adapter.type() != 'fabricscd' and not has_hooks and run.fallbacks.count('conflict') < 3) }}
{% endmacro %}


{% macro scd_plan_run(run, probe) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set spec = scd.scd_with_strategy(run.spec, probe.exists) %}
  {% do scd.scd_check_combinations(spec) %}
  {% if not probe.exists %}
    {# dbt refuses a name that differs from an existing one in case alone. #}
    {% do adapter.get_relation(spec.database, spec.schema, spec.identifier) %}
  {% endif %}
  {% set fallbacks = run.fallbacks + (['build_beside'] if scd.scd_builds_beside(run, probe) else []) %}
  {% set plan = scd.scd_plan(scd.scd_history_of(spec, probe=probe), run.sql, fallbacks, run.log) %}
  {% do scd.scd_enforce_contract(plan, run.log) if spec.contract %}
  {% do scd.scd_check_unprotected_gain(plan) %}
  {{ return(plan) }}
{% endmacro %}


{# A column that comes as a protected one goes may be the same under another name, and everyone could read it. #}
{% macro scd_check_unprotected_gain(plan) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set history, gained = plan.history, plan.columns | rejectattr('stored') | list %}
  {% set rules = scd.scd_hiding_rules(
    scd.scd_protection_of(plan.probe, history.database, gained and plan.dropped and history.local)
  ) %}
  {% for lost in plan.dropped if lost.name in rules | map(attribute='column_name') %}
    {% do scd.scd_refuse(
      'The query gains `' ~ gained | join('`, `', 'name') ~ '` and lacks `' ~ lost.name
        ~ '`, which is masked or denied. '
      ~ 'If that is a rename, set `renamed: {' ~ lost.name ~ ': ' ~ gained[0].name ~ '}` under `meta.scd`, which keeps '
      ~ 'the protection. If not, also select `cast(null as ' ~ lost.type.sql ~ ') as ' ~ lost.quoted ~ '` in this run. '
      ~ 'Nothing was written.'
    ) %}
  {% endfor %}
{% endmacro %}


{#
  Whether a new history is built as an ordinary table before the transaction, which then only renames it, so as to lock
  no catalog. Not after a pre-hook has begun that, nor under the package if a failing hook could leave the table behind.
#}
{% macro scd_builds_beside(run, probe) %}
  {% set is_package = adapter.type() != 'fabricscd' %}
  {{ return(not (probe.exists or run.is_dry or probe.in_transaction or run.shares and is_package)) }}
{% endmacro %}


{# Drops the tables that were there before this run began. Their run has died, or will start again. #}
{% macro scd_sweep(run, probe) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set drops = scd.scd_drop_tables_sql(run.spec, probe.scratch_tables) %}
  {% do scd.scd_send(run.log, 'sweep', scd.scd_use_sql(run.spec.database) ~ '\n' ~ drops) %}
{% endmacro %}
