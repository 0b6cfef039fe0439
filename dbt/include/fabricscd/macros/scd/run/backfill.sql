{#
  The route for a source that holds many states: `extract_time`, or `on_duplicate_key: versions`. It too is one batch.
#}
{% macro scd_run_backfill(run, plan, journal) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set backfill, queries = scd.scd_backfill(plan, journal), [] %}
  {% do scd.scd_check_rounding(backfill) %}
  {% set changes = scd.scd_staging_ctes(backfill, 'scd_backfill_changes_sql', queries) %}
  {% set stage = scd.scd_backfill_stage_sql(backfill, (queries or [plan.query])[-1], changes) %}
  {% set checks = scd.scd_backfill_checks(backfill, plan.probe.exists and not run.is_dry)
    + [scd.scd_survey(backfill)] %}
  {% set counts = scd.scd_counts_of(checks) %}
  {% set write = (scd.scd_backfill_to_write if plan.probe.exists
    else scd.scd_backfill_to_publish)(run, backfill, stage, checks, counts) %}
  {% set row = scd.scd_send_judged(
    run, backfill, 'backfill', write, scd.scd_backfill_questions_sql(backfill), scd.scd_judge_backfill
  ) %}
  {{ return(scd.scd_setback(run, plan, row) if row['verdict']
      else scd.scd_backfill_outcome(run, plan, scd.scd_summary(row))) }}
{% endmacro %}


{# A project's own merge applies the rows that a plain run would have too, and the engine the others. #}
{% macro scd_backfill_to_write(run, backfill, stage, checks, counts) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set history, staged = scd.scd_altered_history(backfill), backfill.stage %}
  {% set rest = '(select * from ' ~ staged ~ " where dbt_change_type = 'none')" if backfill.own_merge else staged %}
  {% set changes = [
    backfill.own_merge and scd.scd_chosen_merge_sql(backfill),
    '-- Write the difference.\n' ~ scd.scd_rewrite_sql(scd.scd_rewritten_table(backfill), history, rest),
  ] %}
  {% set write = scd.scd_changes_to_write(
    run, backfill, backfill.journal, checks, changes,
    '@scd__writes + @scd__entries + @scd__applied + @scd__remembered > 0', scd.scd_rewritten_ids_sql(history, staged),
    counts
  ) %}
  {% set thorough = [] if backfill.is_thorough else ['@scd__unsettled > 0'] %}
  {{ return(dict(write, stage=stage, verdicts=dict(write.verdicts, thorough=thorough))) }}
{% endmacro %}


{% macro scd_backfill_to_publish(run, backfill, stage, checks, counts) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set history, values = backfill.history, {} %}
  {% for role, column in backfill.meta.items() %}
    {% do values.update({role: column.alias}) %}
  {% endfor %}
  {% set versions = backfill.first_versions %}
  {% set create = scd.scd_create_table_sql(
    backfill.probe, versions, '', scd.scd_new_columns_sql(backfill, values), backfill.stage,
    scd.scd_clustering(backfill), history.query_tag
  ) %}
  {{ return(scd.scd_versions_to_publish(
    run, backfill, backfill.journal, stage ~ '\n\n' ~ create, versions, checks, counts
  )) }}
{% endmacro %}


{% macro scd_check_rounding(backfill) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set time = backfill.time %}
  {% if backfill.strategy == 'timestamp' and time.rounding and time.column.stored.type.id != time.column.type.id %}
    {% do scd.scd_refuse(
      backfill.history.label
      ~ ' holds rounded times, which the query\'s would not match. Run it once on the newest rows '
      ~ 'alone, without `extract_time` or `on_duplicate_key: versions`, to mend them. Nothing was written.'
    ) %}
  {% endif %}
{% endmacro %}


{# An extract that deletes too much has few rows for the keys that it deletes, unless they have only just come. #}
{% macro scd_backfill_questions_sql(backfill) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set questions, share = scd.scd_questions_sql(backfill), scd.scd_most_deletions(backfill) %}
  {% do questions.extend([
    '@scd__timeline_faults > 0', backfill.sequence_by and '@scd__log_faults > 0',
    backfill.extract and '@scd__dropping > 0'
  ]) %}
  {% set live = '(@scd__fewest_rows + @scd__deleted{})'.format(
    '' if backfill.settings.max_delete_ratio is none else ' - @scd__entries'
  ) if backfill.extract else '@scd__live' %}
  {% do questions.append(share != 1 and '@scd__deleted > 0 and @scd__deleted > ' ~ share ~ ' * ' ~ live) %}
  {% set share = scd.scd_most_changes(backfill) %}
  {% set live = '(coalesce(@scd__fewest_rows, 0) - @scd__new - @scd__returned)' if backfill.extract else '@scd__live' %}
  {% do questions.append(share != 1 and '@scd__changing > 0 and @scd__changing > ' ~ share ~ ' * ' ~ live) %}
  {% for date in (scd.scd_replaced_dates() if backfill.extract else []) %}
    {% do questions.append('@scd__replaced_' ~ loop.index ~ ' = 0') %}
  {% endfor %}
  {{ return(questions) }}
{% endmacro %}


{% macro scd_judge_backfill(run, backfill, row) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set summary = scd.scd_summary(row) %}
  {% for table, count in [('delivered', 'faults'), ('log', 'log_faults'), ('timeline', 'timeline_faults')]
      if row.get(count) %}
    {% do scd.scd_refuse_faults(run, backfill, scd.scd_faulty_keys_sql(backfill, table)) %}
  {% endfor %}
  {% set objection = scd.scd_replacing_objection(backfill, row)
    or row.get('dropping') and scd.scd_dropping_objection(run, backfill)
    or scd.scd_history_objection(run, backfill, summary)
    or (summary.deleted and scd.scd_most_deletions(backfill) != 1 or row.get('changing'))
    and scd.scd_backfill_size_objection(run, backfill, summary) %}
  {% do scd.scd_refuse_staged(run, backfill, objection) if objection %}
{% endmacro %}


{% macro scd_replacing_objection(backfill, row) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% for date in (scd.scd_replaced_dates() if backfill.extract else []) %}
    {% if not row['replaced_' ~ loop.index] %}
      {{ return(
        '`scd_replace_extract` names ' ~ date.text
        ~ ', but the query has no extract of that date. To take one back, run '
        ~ "`dbt run-operation scd_undo --args '{snapshot: " ~ backfill.history.name ~ ', extract: ' ~ date.text ~ "}'`."
      ) }}
    {% endif %}
  {% endfor %}
  {{ return(none) }}
{% endmacro %}


{% macro scd_dropping_objection(run, backfill) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set row = scd.scd_send(run.log, 'dropped rows', scd.scd_dropping_extract_sql(backfill))[0] %}
  {% set date = scd.scd_short_time(row['dated']) %}
  {{ return(
    'The extract of ' ~ date ~ ' came again without ' ~ scd.scd_number(row['dropped'] | int) ~ ' of its '
    ~ scd.scd_count(row['held'] | int, 'row') ~ ', and would replace it whole. Send the whole file. '
    ~ 'If those rows are meant to be gone, run once with `--vars "{scd_replace_extract: \'' ~ date ~ '\'}"`.'
  ) }}
{% endmacro %}


{# Each extract is judged as a run of its own, and a change log by what it does to the live keys. #}
{% macro scd_backfill_size_objection(run, backfill, summary) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set sql = scd.scd_extract_effects_sql(backfill) if backfill.extract else scd.scd_log_effects_sql(backfill) %}
  {% for row in scd.scd_send(run.log, 'deletions and changes', sql) %}
    {% set counts = dict(summary, deleted=row['deleted'] | int, live=row.get('live', summary.live) | int) %}
    {% set objection = counts.deleted and scd.scd_deletion_objection(run, backfill, counts, row.get('keys_left') | int)
      or scd.scd_change_objection(backfill, row['changed'] | int, counts.live) %}
    {% if objection %}
      {{ return(
        objection ~ (' That is in the extract of ' ~ scd.scd_short_time(row['dated']) ~ '.' if backfill.extract else '')
      ) }}
    {% endif %}
  {% endfor %}
  {{ return(none) }}
{% endmacro %}
