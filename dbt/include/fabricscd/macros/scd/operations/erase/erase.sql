{#
  Removes one `key`, or those in the table `keys`, from histories and from all that stands beside them. With `columns`
  it blanks those instead. Neither a key nor a value is printed, or written into SQL.
#}
{% macro scd_erase(snapshot=none, key=[], columns=none, apply=false, keys=none) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set apply, erasures = scd.scd_applies(apply), [] %}
  {% do scd.scd_refuse('Give either `keys`, a table of requests, or one `key`.') if (keys is none) == (key == []) %}
  {% for spec in scd.scd_named_specs(snapshot) %}
    {% do erasures.append(scd.scd_erasure(spec, '#scd__given_' ~ loop.index, key, keys, columns)) %}
  {% endfor %}
  {% if keys is none and not erasures | selectattr('is_held') | list %}
    {% do scd.scd_refuse(
      'No version, journal or backup of ' ~ erasures | join(', ', 'spec.name')
      ~ ' holds that key, so nothing was erased.'
    ) %}
  {% endif %}

  {% for erasure in erasures %}
    {% do scd.scd_report_lines(scd.scd_erasure_plan(erasure)) %}
  {% endfor %}
  {% do scd.scd_report_lines(scd.scd_erasure_limits(erasures[0], keys)) %}
  {% do scd.scd_report_unapplied('erase') if not apply %}
  {% for erasure in erasures %}
    {% do scd.scd_carry_out_erasure(erasure) if apply %}
    {% do scd.scd_fetch('drop table ' ~ erasure.requests.table ~ ';\nselect 1 as dropped;') %}
  {% endfor %}
{% endmacro %}


{#
  All that is known of one snapshot's erasure before anything is written: the `requests` and how many `matched`, the
  `names` of the columns to blank, the tables as `targets`, and the `leftovers` that go whole.
#}
{% macro scd_erasure(spec, work_table, key, keys, columns) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set beside, targets, leftovers = scd.scd_tables_beside(spec), [], [] %}
  {% set tables = scd.scd_erase_tables(spec, beside) %}
  {% set history, names = tables[0], scd.scd_erase_names(tables, columns) %}
  {% set requests = scd.scd_request_key(history, work_table, key) if keys is none
    else scd.scd_request_keys(history, work_table, keys) %}
  {% for table in tables %}
    {% set tests = scd.scd_request_tests_sql(table, requests) %}
    {% set target = dict(
      table, requests=work_table, tests=tests, is_key=scd.scd_is_requested_sql(work_table, tests),
      blanked=scd.scd_erase_columns(history, table, names),
    ) %}
    {% do targets.append(dict(target, holds=scd.scd_fetch(scd.scd_holdings_sql(target))[0])) %}
  {% endfor %}
  {% do scd.scd_refuse_while_in_source(targets[0], requests, names, keys) %}
  {% for table in beside.orphans + scd.scd_erase_scratch_tables(spec) %}
    {% do leftovers.append(scd.scd_discard(history.probe, table)) %}
  {% endfor %}
  {{ return({
    'spec': dict(spec, probe=history.probe), 'beside': beside, 'requests': requests, 'names': names,
    'targets': targets, 'leftovers': leftovers,
    'matched': scd.scd_fetch(scd.scd_matched_sql(targets))[0]['matched'] | int,
    'is_held': targets | selectattr('holds.versions') | list + targets | selectattr('holds.entries') | list != [],
  }) }}
{% endmacro %}


{% macro scd_erasure_plan(erasure) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set names, total = erasure.names, erasure.requests.total %}
  {% set lines = [
    'Plan: ' ~ ('blank ' ~ names | join(', ') ~ ' for ' if names else 'remove ')
    ~ scd.scd_number(erasure.matched) ~ ' of ' ~ scd.scd_count(total, 'requested key') ~ ' in'
  ] %}
  {% for target in erasure.targets if target.blanked or not names %}
    {% do lines.append(
      '  ' ~ target.label ~ ': ' ~ scd.scd_count(target.holds['versions'] | int, 'version')
      ~ (', and its journal' if target.holds['entries'] else '')
    ) %}
  {% endfor %}
  {% for table in erasure.leftovers %}
    {% do lines.append('  ' ~ table.line ~ ', which is left over') %}
  {% endfor %}
  {{ return(lines) }}
{% endmacro %}


{% macro scd_erasure_limits(erasure, keys) %}
  {% set storage = 'copies of the warehouse file, and free space on its disk. The file itself is written anew.'
    if target.get('path') else
    "the tables' former files, which time travel and restore points can read until the retention period has passed, "
    ~ 'and a warehouse snapshot or another clone for as long as it stands. Column statistics may keep a value too.'
    if erasure.spec.probe.fabric else "the server's freed pages, its log and its backups." %}
  {{ return([
    'Out of reach:',
    '  the source, and models, stored test failures and clones of the snapshot. Rebuild those with --full-refresh.',
    '  ' ~ storage,
  ] + (["  the key itself, in dbt's log and run_results.json. `keys` avoids that."] if keys is none else [])) }}
{% endmacro %}


{# One transaction for each snapshot. The erasure is a run in its own journal, and part of the last in a backup's. #}
{% macro scd_carry_out_erasure(erasure) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set spec, targets, statements = erasure.spec, erasure.targets, [] %}
  {% if not (erasure.is_held or erasure.leftovers) %}
    {# A security policy may hide them. #}
    {% do scd.scd_history_write(spec, [], [], targets) if targets | selectattr('probe.has_policy') | list %}
    {{ return(scd.scd_report_lines(['Nothing to erase in ' ~ spec.label ~ '.'])) }}
  {% endif %}
  {% set journal = targets[0].journal if targets[0].identifier == spec.identifier else none %}
  {% for table in targets %}
    {% set is_own = table.journal is sameas journal %}
    {% do statements.extend(table.journal.statements if table.journal and not is_own else []) %}
    {% do statements.extend(scd.scd_each_exec_sql([scd.scd_erase_sql(table, erasure.names, is_own) | trim])) %}
    {% for changed in scd.scd_changed_tables(table, erasure.names) if spec.probe.fabric %}
      {% do statements.extend(scd.scd_new_files_sql(spec.probe, changed)) %}
    {% endfor %}
  {% endfor %}
  {% do scd.scd_journalled_write(
    spec, journal, statements + erasure.leftovers | map(attribute='sql') | list,
    [scd.scd_same_tables_check(spec, erasure.beside)], targets
  ) %}
  {% do adapter.rewrite_file_when_done() if adapter.type() == 'fabricscd' and target.get('path') %}
  {% do scd.scd_report_lines(['Erased in ' ~ spec.label ~ '. No backup was made, and this cannot be undone.']) %}
{% endmacro %}


{% macro scd_changed_tables(table, names) %}
  {% set is_changed = table.holds['versions'] and (table.blanked or not names) %}
  {{ return([
    is_changed and table, is_changed and not names and table.companions.get('__replaced_ids'),
    table.holds['entries'] and table.journal.tables.entries,
  ] | select | list) }}
{% endmacro %}
