{#
  The route for a source that holds many states: `extract_time`, or `on_duplicate_key: versions`.
  It copies the delivery, splices it into what is known, and stages the difference.
#}
{% macro scd_run_backfill(run, plan) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set splice, queries = scd.scd_splice(plan, scd.scd_find_journal(plan.history, run.log)), [] %}
  {% set changes = scd.scd_staging_ctes(splice, 'scd_difference_sql', queries) %}
  {% set copy = scd.scd_delivered_table_sql(splice, (queries or [plan.query])[-1]) %}
  {% set sql = scd.scd_run_batch_sql(plan, [copy, scd.scd_delivery_summary_sql(splice)]) %}
  {% set delivery = scd.scd_send_batch(run, 'copy', sql) %}
  {% if delivery.get('verdict') or delivery.get('unsettled') %}
    {{ return(scd.scd_setback(run, plan, delivery if delivery.get('verdict') else {'verdict': 'thorough'})) }}
  {% endif %}
  {% set splice = dict(splice, journal=scd.scd_backfill_journal(run, splice, delivery)) %}
  {% do scd.scd_refuse_faults(run, plan, scd.scd_faulty_keys_sql(splice, 'rows')) if delivery['faults'] %}

  {% set sql = scd.scd_steady_read_sql(plan.probe, plan.history.table, scd.scd_splice_sql(splice, changes)) %}
  {% set row = scd.scd_send_batch(run, 'splice', scd.scd_run_batch_sql(plan, [sql])) %}
  {% if row.get('verdict') %}
    {{ return(scd.scd_setback(run, plan, row)) }}
  {% endif %}
  {% do scd.scd_refuse_faults(run, plan, scd.scd_faulty_keys_sql(splice, 'timeline')) if row['timeline_faults'] %}
  {% set summary = scd.scd_backfill_summary(plan, delivery, row) %}
  {% set objection = scd.scd_backfill_objection(run, splice, summary) %}
  {% do scd.scd_refuse_staged(run, plan, objection) if objection %}

  {% set write = not run.is_dry and (
    scd.scd_splice_to_write(run, splice, summary, delivery) if plan.probe.exists
    else scd.scd_backfill_to_publish(run, splice, summary)
  ) %}
  {% set written = scd.scd_send_write(run, splice, 'write', write) if write else scd.scd_drop_stage(run, plan) %}
  {% if write and written['verdict'] %}
    {{ return(scd.scd_setback(run, plan, written)) }}
  {% endif %}
  {{ return(scd.scd_backfill_outcome(plan, scd.scd_outcome(splice, summary, splice.journal), row['first_partial'])) }}
{% endmacro %}


{#
  The journal, with the `ordering` of this run. A stored row of a change log is found by its time, so that must hold.
#}
{% macro scd_backfill_journal(run, splice, delivery) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set journal, column = scd.scd_checked_journal(splice.journal, delivery), splice.time and splice.time.column %}
  {% set zone, digits = splice.settings.updated_at_timezone or 'UTC', splice.settings.updated_at_precision %}
  {% set rules = '|' ~ zone ~ '|' ~ (6 if digits is none else digits) %}
  {% set time = none if splice.extract else column.name if column else splice.time.expression %}
  {% set ordering = time and local_md5((time ~ rules) | lower) %}
  {% set before_renaming = column and column.stored and local_md5((column.stored.name ~ rules) | lower) %}
  {% if ordering and journal.ordering and journal.ordering not in (ordering, before_renaming) %}
    {% do scd.scd_refuse_staged(run, splice,
      '`updated_at`, its time zone or its precision has changed, so rows that were loaded would come again at other '
      ~ 'times. Set it back. Or leave those rows out of the query and drop ' ~ journal.tables.runs.label
      ~ ', which starts the journal afresh.'
    ) %}
  {% endif %}
  {{ return(dict(journal, ordering=ordering, pruned_before=journal.pruned_before if splice.probe.exists else none)) }}
{% endmacro %}


{# The statements from the copied delivery to the staged `changes`, and their summary. #}
{% macro scd_splice_sql(splice, changes) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set probe = splice.probe %}
  {{ return([
    scd.scd_known_table_sql(splice) if probe.exists,
    scd.scd_extracts_table_sql(splice) if splice.extract,
    scd.scd_sightings_table_sql(splice),
    scd.scd_timeline_table_sql(splice),
    scd.scd_create_table_sql(probe, splice.stage, changes, '*', 'scd__changes', [], splice.history.query_tag),
    scd.scd_avoid_taken_ids_sql(splice) if probe.exists,
    scd.scd_backfill_summary_sql(splice),
  ] | select | join('\n\n')) }}
{% endmacro %}


{# The summary, from the rows that the two batches returned. #}
{% macro scd_backfill_summary(plan, delivery, row) %}
  {% set facts = dict(row.items()) %}
  {% do facts.update(delivery.items()) %}
  {% do facts.update({'deleted': row['deletions'], 'unbelieved': row['unbelieved_events']}) %}
  {% do facts.update({'known': delivery['delivered'] - row['pruned'] - row['applied']}) if not plan.extract %}
  {{ return((dbt if dbt.scd_quote else fabricscd).scd_summary(facts)) }}
{% endmacro %}


{% macro scd_backfill_objection(run, splice, summary) %}
  {% set scd, probe, time = dbt if dbt.scd_quote else fabricscd, splice.probe, splice.time %}
  {% if splice.extract and splice.starts_at_once and [summary.last_start, summary.last_end] | max > probe.horizon %}
    {{ return(
      splice.history.label ~ ' has a version that starts or ends in the future, which would count as an extract. '
      ~ 'Move it back with `scd_repair`.'
    ) }}
  {% elif splice.strategy == 'timestamp' and time.rounding and time.column.stored.type.id != time.column.type.id %}
    {{ return(
      splice.history.label ~ ' holds rounded times, which the query\'s would not match. Run it once on the newest rows '
      ~ 'alone, without `extract_time` or `on_duplicate_key: versions`, to mend them.'
    ) }}
  {% endif %}
  {{ return(
    scd.scd_sentinel_objection(run, splice, summary)
    or summary.new and scd.scd_key_type_objection(run, splice, summary)
    or summary.deleted and scd.scd_backfill_deletion_objection(run, splice, summary)
  ) }}
{% endmacro %}


{# Each extract is judged as a run of its own, and a change log by the keys that it leaves deleted. #}
{% macro scd_backfill_deletion_objection(run, splice, summary) %}
  {% set scd, ratio = dbt if dbt.scd_quote else fabricscd, splice.settings.max_delete_ratio %}
  {# A source that has collapsed deletes over nine tenths of at least 100 keys. #}
  {% if ratio == 1 or ratio is none and (summary.deleted <= 90 or not splice.deletes_missing) %}
    {{ return(none) }}
  {% endif %}
  {% set sql = scd.scd_extract_deletions_sql(splice) if splice.extract else scd.scd_log_deletions_sql(splice) %}
  {% for row in scd.scd_send(run.log, 'deletions', sql) %}
    {% set objection = scd.scd_deletion_objection(run, splice, dict(
      summary, deleted=row['deleted'] | int, live=row.get('live', summary.live) | int,
      new=row.get('arrived', 0) | int, returned=0,
    )) %}
    {% if objection %}
      {{ return(objection ~ (' That is in the extract of ' ~ scd.scd_short_time(row['dated']) ~ '.'
        if splice.extract else '')) }}
    {% endif %}
  {% endfor %}
  {{ return(none) }}
{% endmacro %}


{# The parts of `scd_send_write`, or none if there is nothing to write. All that was read must be as it was. #}
{% macro scd_splice_to_write(run, splice, summary, delivery) %}
  {% set scd, journal = dbt if dbt.scd_quote else fabricscd, splice.journal %}
  {% set remembers = summary.remembered or splice.extract and (summary.applied or not journal.is_current) %}
  {% set more = [scd.scd_restate_sql(splice, summary), scd.scd_remember_sql(splice) if remembers] | select | list %}
  {% set write = scd.scd_changes_to_write(run, splice, journal, summary, more) %}
  {% set checks = [
    scd.scd_columns_check(splice.history), scd.scd_unchanged_since(scd.scd_survey(splice), delivery),
    scd.scd_journal_check(journal),
  ] %}
  {% set has_work = summary.writes or summary.moved or more or write.preparations %}
  {{ return(dict(write, checks=checks, verdicts={}) if has_work else none) }}
{% endmacro %}


{# The same for creating the history from the staged rows, with its journal. #}
{% macro scd_backfill_to_publish(run, splice, summary) %}
  {% set scd, history, values = dbt if dbt.scd_quote else fabricscd, splice.history, {} %}
  {% for role, column in splice.meta.items() %}
    {% do values.update({role: column.alias}) %}
  {% endfor %}
  {% set table = splice.first_versions or history.local %}
  {% set create = scd.scd_create_table_sql(
    splice.probe, table, '', scd.scd_new_columns_sql(splice, values), splice.stage, scd.scd_clustering(splice),
    history.query_tag
  ) %}
  {% do run.update({'creating': true}) %}
  {{ return({
    'stage': create if splice.first_versions else none,
    'checks': [scd.scd_table_check('has_table', history.local, false)], 'verdicts': {},
    'changes': [
      scd.scd_publish_sql(splice, table) if splice.first_versions else create,
      scd.scd_first_journal_sql(splice, splice.journal, summary, scd.scd_remember_sql(splice)),
    ],
  }) }}
{% endmacro %}


{# The outcome, with what became of the delivery. #}
{% macro scd_backfill_outcome(plan, outcome, first_partial) %}
  {% set scd, summary, counts = dbt if dbt.scd_quote else fabricscd, outcome.summary, {} %}
  {% for name in ('applied', 'known', 'late', 'corrected', 'restated') %}
    {% do counts.update({name: summary[name]}) %}
  {% endfor %}
  {% set verdicts = [
    scd.scd_number(summary.applied) ~ ' applied (' ~ scd.scd_number(summary.late) ~ ' late, '
      ~ scd.scd_number(summary.corrected) ~ ' corrected)',
    scd.scd_number(summary.known) ~ ' already known',
    scd.scd_number(summary.partial) ~ ' incomplete and ignored' if summary.partial,
    scd.scd_number(summary.pruned) ~ ' from the pruned past ignored' if summary.pruned,
  ] %}
  {% if summary.partial %}
    {% do scd.scd_warn(
      scd.scd_count(summary.partial, 'extract') ~ ' came again with rows missing and nothing else changed, as after a '
      ~ 'purge, and had no effect. If the rows are meant to be gone, run once with `--vars "{scd_replace_extract: \''
      ~ scd.scd_short_time(first_partial) ~ '\'}"`, or a list of such dates.'
    ) %}
  {% endif %}
  {{ return(dict(outcome, counts=counts, notes=[
    ('extracts: ' if plan.extract else 'rows: ') ~ verdicts | select | join(', '),
    scd.scd_count(summary.restated, 'version') ~ ' restated',
  ] + outcome.notes)) }}
{% endmacro %}
