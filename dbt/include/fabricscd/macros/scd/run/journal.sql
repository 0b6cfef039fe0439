{# A run's part in the journal. #}

{#
  The journal that a try writes to, none if the snapshot has none, or a setback. It catches up first if the catalog
  shows the need, or if the last try's batch found that something else had written. A dry run only reads what that
  would give.
#}
{% macro scd_journal_for_run(run, plan) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% if not scd.scd_wants_journal(plan.history) %}
    {{ return(none) }}
  {% endif %}
  {% set history = scd.scd_history_of(plan.history, probe=plan.probe) %}
  {% set journal = scd.scd_find_journal(history, run.log) %}
  {% if not history.probe.exists %}
    {{ return(scd.scd_journal_without_history(run, history, journal) if journal.exists else journal) }}
  {% endif %}
  {% set journal = scd.scd_fit_journal(
    history, journal, plan.columns | selectattr('stored') | map(attribute='stored.name') | list
  ) %}
  {% set protection = scd.scd_protection_of(history.probe, history.database, history.local) %}
  {% set is_due = run.is_dry or 'journal' in run.fallbacks[-1:] or not journal.exists
    or journal.is_old or journal.alterations %}
  {% if not (is_due or scd.scd_protect_journal_sql(history, journal, protection)) %}
    {{ return(journal) }}
  {% endif %}
  {% set journal = scd.scd_catch_up(
    history, journal, run.log, 'snapshot' if run.has_hooks else 'outside', run.recorded
  ) %}
  {% do scd.scd_check_log_order(history, journal) %}
  {{ return(dict(journal, rows=journal.stand_in) if run.is_dry else scd.scd_send_catch_up(run, history, journal)) }}
{% endmacro %}


{# A history that is gone is refused. If its last run left no rows, it comes back empty, and the run plans again. #}
{% macro scd_journal_without_history(run, history, found) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set history = scd.scd_history_by_journal(history, found) %}
  {% set journal = scd.scd_catch_up(history, scd.scd_fit_journal(history, found), run.log) %}
  {% if run.is_dry %}
    {{ return(scd.scd_found_journal(history)) }}
  {% endif %}
  {% set statements = journal.statements + scd.scd_make_room_for_journal(history, journal)[1] %}
  {% set sent = scd.scd_send_catch_up(run, history, dict(journal, statements=statements)) %}
  {{ return(sent if sent.setback else {'setback': 'empty_history', 'row': {}}) }}
{% endmacro %}


{#
  Sends what `scd_catch_up` found to do, in the hooks' transaction if that is open. Returns the journal or a setback.
#}
{% macro scd_send_catch_up(run, history, journal) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set is_shared = history.probe.in_transaction %}
  {% if journal.statements %}
    {% set row = scd.scd_send_batch(run, 'journal', scd.scd_batch_sql(history, [
      scd.scd_fresh_start_sql() if not is_shared,
      scd.scd_transaction_sql(history, [scd.scd_recheck_sql(history, journal.checks)] + journal.statements, is_shared),
      'select null as verdict;',
    ]), is_shared) %}
    {% if row['verdict'] %}
      {{ return({'setback': row['verdict'], 'row': row}) }}
    {% endif %}
  {% endif %}
  {% for warning in journal.warnings %}
    {% do scd.scd_warn(warning) %}
  {% endfor %}
  {% if journal.outside and run.has_hooks %}
    {% do run.update({'recorded': run.recorded + [history.probe.now], 'own_run': journal.run - 1}) %}
  {% endif %}
  {% set before = journal.before %}
  {% do run.notes.append(('upgrade' if before.exists else 'start') ~ ' the journal')
    if before.is_old or not before.exists %}
  {{ return(dict(journal, rows=journal.entries)) }}
{% endmacro %}


{#
  A snapshot's hooks inside the transaction are part of its run. So the journal catches up before the pre-hooks, and
  once more after the post-hooks, which is given the `probe` of the run. Returns a setback, or none.
#}
{% macro scd_catch_up_around_hooks(run, probe=none) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set now = scd.scd_probe(run.spec, run.log) %}
  {% set history = scd.scd_history_of(run.spec, probe=dict(now, clock=(probe or now).clock)) %}
  {% set found = scd.scd_find_journal(history, run.log) %}
  {% if not found.exists and not now.exists %}
    {{ return(none) }}
  {% endif %}
  {% set history = history if now.exists else scd.scd_history_by_journal(history, found) %}
  {% set extends = run.recorded + [probe.now] if probe else [] %}
  {% set journal = scd.scd_catch_up(
    history, scd.scd_fit_journal(history, found), run.log, 'snapshot' if probe else 'outside', extends
  ) %}
  {% set sent = scd.scd_send_catch_up(run, history, journal) %}
  {{ return(sent if sent.setback else none) }}
{% endmacro %}


{# A stored row of a change log is found by its time, so that must hold. #}
{% macro scd_check_log_order(history, journal) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% if scd.scd_is_backfill(history.settings)
    and scd.scd_next_layout(history, journal.last) != scd.scd_layout(history) %}
    {% do scd.scd_refuse(
      '`updated_at`, its time zone or its precision has changed, so rows that were loaded would come again '
      ~ 'at other times. Set it back. Or leave those rows out of the query, and run once with '
      ~ '`--vars "{scd_accept_updated_at: true}"`. Nothing was written.'
    ) %}
  {% endif %}
{% endmacro %}


{# The checks by which a run's batch tells that the journal is up to date. #}
{% macro scd_journal_checks(plan, journal) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set more = {} %}
  {% if plan.route == 'backfill' %}
    {% set fits = "route = 'backfill' and layout = " ~ scd.scd_layout_literal(scd.scd_layout(plan.history)) %}
    {% do more.update({'journal_fits': scd.scd_count_where_sql(fits)}) %}
  {% endif %}
  {{ return([scd.scd_last_run_check(journal, more), scd.scd_fingerprint_check(plan.history, journal)]) }}
{% endmacro %}


{# The conditions for the verdict `journal`. #}
{% macro scd_journal_doubts_sql(plan) %}
  {{ return([
    'coalesce(@scd__journal_format, 0) <> 2', '@scd__journal_versions <> @scd__found_versions',
    '@scd__journal_checksum <> @scd__found_checksum', plan.route == 'backfill' and '@scd__journal_fits = 0',
  ]) }}
{% endmacro %}


{#
  What a run adds to its write: the `preparations` that give the journal the columns of the altered history, and the
  `changes` that record the versions that `touched` joins, a backfill's deliveries, and the run with its `counts`.
#}
{% macro scd_run_recording(run, plan, journal, touched, counts) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set history = scd.scd_altered_history(plan) %}
  {% set fitted = scd.scd_fit_journal(history, journal, plan.columns | map(attribute='name') | list) %}
  {% set journal = dict(scd.scd_altered_journal(history, fitted), run=run.own_run or '@scd__journal_run + 1') %}
  {% set is_altered = fitted.alterations != [] or scd.scd_plan_alterations(plan) != [] %}
  {% set touched = '' if is_altered or plan.own_merge or plan.is_thorough else touched %}
  {% set queries = [scd.scd_changed_versions_sql(history, journal, touched)]
    + (scd.scd_delivery_entries_sql(plan, journal) if plan.route == 'backfill' else []) %}
  {% set values = counts if plan.route == 'backfill' else dict(counts, route="'plain'") %}
  {{ return({
    'preparations': scd.scd_alter_journal_sql(history, fitted),
    'changes': [
      '-- Record in the journal what has changed.\n' ~ scd.scd_record_sql(history, journal, queries),
      plan.extract and plan.probe.has_policy and scd.scd_require_dates_visible_sql(history, journal),
      '-- Record the run.\n' ~ (scd.scd_extend_run_sql(history, journal, values) if run.own_run
        else scd.scd_record_run_sql(history, journal, 'snapshot', values, is_altered)),
    ],
  }) }}
{% endmacro %}


{#
  The same for a first load of the table `versions`. The entries are filled in the `stage` and renamed among the
  `changes`, unless the history too is created inside the transaction.
#}
{% macro scd_first_recording(plan, found, versions, counts) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set history = dict(scd.scd_altered_history(plan), rows=versions if plan.first_journal else plan.history.local) %}
  {% set fitted = scd.scd_fit_journal(history, found) %}
  {% set journal, work = dict(scd.scd_altered_journal(history, fitted), run=1), plan.first_journal %}
  {% set place = {'entries': work, 'tables': {'entries': {'local': work}}} if work else {} %}
  {% set is_backfill = plan.route == 'backfill' %}
  {% set queries = [scd.scd_version_entries_sql(history, journal)]
    + (scd.scd_delivery_entries_sql(plan, journal) if is_backfill else []) %}
  {% set filling = scd.scd_create_entries_sql(history, dict(fitted, **place))
    + [scd.scd_record_sql(history, dict(journal, **place), queries, true)] %}
  {% set values = dict(
    counts, **(scd.scd_layout_values(scd.scd_layout(history)) if is_backfill else {'route': "'plain'"})
  ) %}
  {{ return({
    'stage': '-- Start the journal.\n' ~ filling | join('\n') if work else '',
    'changes': ([scd.scd_rename_table_sql(work, journal.tables.entries)] if work else filling)
      + [scd.scd_create_runs_sql(journal), scd.scd_record_run_sql(history, journal, 'first load', values)],
  }) }}
{% endmacro %}


{# The counts of a run's row: the variables of its `checks`, or 0. #}
{% macro scd_counts_of(checks) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set counts, variables = {}, scd.scd_variables_of(checks) %}
  {% for name in scd.scd_run_counts() %}
    {% do counts.update({name: '@scd__' ~ name if name in variables else 0}) %}
  {% endfor %}
  {{ return(counts) }}
{% endmacro %}
