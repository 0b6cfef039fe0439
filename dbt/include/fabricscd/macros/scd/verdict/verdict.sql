{#
  The one verdict on a snapshot, which the test, the audit, the status and the report all show: damaged, needs
  attention, or sound. It is that of its worst finding.
#}

{#
  For each of `specs`, the worst first: its `history`, the `row` of its totals if it has one, its `findings` and the
  `verdict`. With `source` the snapshots' queries are run too, and with a `limit` the findings have examples.
#}
{% macro scd_verdicts(specs, source=false, limit=none) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set verdicts, order = [], ['damaged', 'needs attention', 'sound'] %}
  {% for history, row in scd.scd_evidence(specs) %}
    {% set findings = scd.scd_table_findings(history, row) %}
    {% if row and not row.get('failed') %}
      {% do findings.extend(
        scd.scd_damage_findings(history, row, limit) + scd.scd_quiet_findings(history, row)
        + scd.scd_outside_findings(history, row) + scd.scd_exposure_findings(history)
        + (scd.scd_source_findings(history, limit or 1) if source else [])
      ) %}
    {% endif %}
    {% set rank = 0 if 'damaged' in findings | map(attribute='verdict') else 1 if findings else 2 %}
    {% do verdicts.append({
      'history': history, 'row': none if not row or row.get('failed') else row, 'rank': rank, 'verdict': order[rank],
      'findings': findings | sort(attribute='verdict'),
    }) %}
  {% endfor %}
  {{ return(verdicts | sort(attribute='rank')) }}
{% endmacro %}


{# Only `examples` may hold a value from a row. #}
{% macro scd_finding(rule, text, remedy, is_damage=false, count=none, examples=[]) %}
  {{ return({
    'rule': rule, 'verdict': 'damaged' if is_damage else 'needs attention', 'text': text, 'remedy': remedy,
    'count': count, 'examples': examples,
  }) }}
{% endmacro %}


{% macro scd_command(operation, history) %}
  {{ return('`dbt run-operation ' ~ operation ~ " --args '{snapshot: " ~ history.name ~ "}'`") }}
{% endmacro %}


{# Whether the table and its journal are there, and can be read. #}
{% macro scd_table_findings(history, row) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set findings, is_gone = [], not history.probe.exists %}
  {% if history.missing_meta %}
    {% do findings.append(scd.scd_finding(
      'missing_meta_column', 'The table lacks ' ~ history.missing_meta | join(', '),
      'rename its columns, or name them in `snapshot_meta_column_names`.', true
    )) %}
  {% elif row and row.get('failed') %}
    {% do findings.append(scd.scd_unreadable_finding(row['problem'])) %}
  {% elif history.journal and (is_gone or row['recorded_versions'] and not row['total']) %}
    {% do findings.append(scd.scd_finding(
      'lost', 'The table is ' ~ ('gone' if is_gone else 'empty') ~ ', but its journal remembers it',
      scd.scd_command('scd_restore' if history.journal.is_old else 'scd_undo', history) ~ ' brings it back.', true
    )) %}
  {% elif is_gone %}
    {% do findings.append(scd.scd_finding(
      'not_built', 'There is no table', 'run `dbt snapshot`. If there was one, `scd_restore` lists its backups.'
    )) %}
  {% endif %}
  {% if history.has_half_a_journal or history.journal and row and not row.get('failed') and not row['run'] %}
    {% do findings.append(scd.scd_finding(
      'broken_journal', 'The journal has lost its runs or its entries',
      'bring them back, or remove the rest with `' ~ scd.scd_journal_drop_sql(scd.scd_found_journal(history)) ~ '`'
    )) %}
  {% endif %}
  {{ return(findings) }}
{% endmacro %}


{% macro scd_unreadable_finding(problem) %}
  {{ return((dbt if dbt.scd_quote else fabricscd).scd_finding(
    'unreadable', 'The snapshot could not be read',
    'mend what the error names: most often a column of `unique_key` that the table lacks, or a permission.',
    examples=[problem] if problem else []
  )) }}
{% endmacro %}


{# A phantom is no damage, since every answer stays right. #}
{% macro scd_damage_findings(history, row, limit) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set findings = [] %}
  {% for rule, title in scd.scd_damage_titles().items() if row[rule] %}
    {% do findings.append(scd.scd_finding(
      rule, title ~ ': ' ~ scd.scd_number(row[rule] | int), scd.scd_command('scd_repair', history) ~ ' shows a repair.',
      rule != 'phantom', row[rule] | int
    )) %}
  {% endfor %}
  {% if findings %}
    {% set key = scd.scd_history_parts(history, history.unique_key, limit is not none) %}
    {% set damage, problem = scd.scd_damage_rules(history, key), scd.scd_inclusive_history_problem(history, key) %}
    {% set sample = scd.scd_fault_sample(history, key, damage.rules, damage.columns, limit) if limit else [] %}
    {% for finding in findings %}
      {% set found = scd.scd_sample_of_kind(sample, key, finding.rule) %}
      {% do finding.update(examples=found.examples if found else [], remedy=problem or finding.remedy) %}
    {% endfor %}
  {% endif %}
  {{ return(findings) }}
{% endmacro %}


{% macro scd_quiet_findings(history, row) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set span, since = history.settings.max_quiet, scd.scd_time_text(row.get('last_news') or row['last_change']) %}
  {% if not span or since and since >= scd.scd_time_before(history.probe.clock, span) %}
    {{ return([]) }}
  {% endif %}
  {{ return([scd.scd_finding(
    'quiet', 'Nothing new ' ~ ('since ' ~ scd.scd_short_time(since) if since else 'ever')
    ~ ', and `max_quiet` is ' ~ span.text,
    'check that the source is still loaded and that the snapshot still runs, or raise `max_quiet`.'
  )]) }}
{% endmacro %}


{# A fingerprint that has moved may only be spelled another way, so then the rows are compared. #}
{% macro scd_outside_findings(history, row) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set journal = history.journal %}
  {% if not (journal and row['run'] and row['total']) or row['is_current'] %}
    {{ return([]) }}
  {% endif %}
  {% set counts = not journal.is_old
    and scd.scd_outside_counts(history, dict(journal, rows=scd.scd_entries_sql(history, journal))) %}
  {{ return([scd.scd_finding(
    'outside_write', 'Something else has written to the table since its last run'
    ~ (' (versions: ' ~ scd.scd_report_counts(counts) ~ ')' if counts else ''),
    'if that was meant, the next `dbt snapshot` records it. If not, ' ~ scd.scd_command('scd_undo', history) ~ '.',
    count=counts.values() | sum if counts else none
  )] if counts or journal.is_old else []) }}
{% endmacro %}


{% macro scd_exposure_findings(history) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set findings = [] %}
  {% for table in (scd.scd_exposed_tables(history) if history.is_protected else []) %}
    {% do findings.append(scd.scd_finding(
      'exposed', table.label ~ ' lacks a denial or a mask of the history',
      scd.scd_command('scd_backup', history) ~ ' adds it.'
    )) if table.statements %}
    {% do findings.append(scd.scd_finding(
      'exposed', table.label ~ ' shows rows that the security policy ' ~ table.policies | join(', ') ~ ' hides',
      'add it to the policy, or drop it.'
    )) if table.policies %}
  {% endfor %}
  {{ return(findings) }}
{% endmacro %}
