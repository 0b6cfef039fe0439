{#
  Gives one key other values, or with `delete` what a delete leaves, from `since` up to `until`.
  Shows what that would do, or with `apply` does it.
#}
{% macro scd_correct(snapshot=none, key=[], set=none, delete=false, since=none, until=none, apply=false) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set apply = scd.scd_applies(apply) %}
  {% do scd.scd_history_check_flag('delete', delete) %}
  {% if delete == (set is not none) or not delete and not (set is mapping and set) %}
    {% do scd.scd_refuse('Give either `set`, as in {city: Leeds}, or `delete: true`.') %}
  {% endif %}
  {% set history = scd.scd_history_at(scd.scd_history_spec(snapshot)) %}
  {% set history = dict(history, key=scd.scd_history_parts(history, history.unique_key, true)) %}
  {% do scd.scd_history_check_copyable(history) %}
  {% set values = scd.scd_key_argument(history, key) %}
  {% for part, value in zip(history.key, values) %}
    {% do scd.scd_check_given_value('key', part, value) %}
  {% endfor %}
  {% set correction = dict(
    scd.scd_corrected_period(history, since, until), is_key=scd.scd_is_key_sql(history.key, scd.scd_literals(values)),
    assigned=scd.scd_corrected_values(history, set) if set else none,
  ) %}
  {% set table = scd.scd_table_to_rewrite(history, history.columns) %}
  {% set stored = 'select * from ' ~ history.table ~ ' where ' ~ correction.is_key %}
  {% set journal = scd.scd_operation_journal(history) %}
  {% set counts = scd.scd_stage_and_count(
    history, scd.scd_corrected_versions_sql(history, correction) ~ '\n'
    ~ scd.scd_stage_difference_sql(table, stored, 'select * from #scd__corrected')
  ) %}
  {% set subject = history.label ~ ', ' ~ scd.scd_report_key(history.key, values) %}
  {% if not counts.values() | sum %}
    {% set has_key = scd.scd_fetch('select count_big(*) as versions from #scd__corrected;')[0]['versions'] %}
    {{ return(
      scd.scd_report_lines([subject ~ ': nothing to correct.']) if has_key
      else scd.scd_refuse(subject ~ ': there is no such key.')
    ) }}
  {% endif %}
  {% do scd.scd_check_correction_lasts(history, correction)
    if not (correction.until or scd.scd_is_backfill(history.settings)) %}
  {% do scd.scd_report_lines([subject] + scd.scd_correction_plan(history, counts)) %}
  {% if not apply %}
    {{ return(scd.scd_report_unapplied('correct')) }}
  {% endif %}
  {% set checks = [] if journal else scd.scd_correction_checks(history, correction) %}
  {% do scd.scd_journalled_write(
    history, journal, scd.scd_apply_difference_sql(table, journal, 'correct'), checks, [history]
  ) %}
  {% do scd.scd_report_lines(['Corrected. ' ~ ('`scd_undo`' if journal else '`scd_restore`') ~ ' takes it back.']) %}
{% endmacro %}


{#
  `since` and `until` as text. The first defaults to the beginning, and the second is none for a period that goes on.
#}
{% macro scd_corrected_period(history, since, until) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set period = {
    'since': '0001-01-01 00:00:00.000000' if since is none else scd.scd_read_time('since', since),
    'until': none if until is none else scd.scd_read_time('until', until),
  } %}
  {% if period.until and period.until <= period.since %}
    {% do scd.scd_refuse('`until` must be after `since`.') %}
  {% elif (period.until or period.since) > history.probe.clock %}
    {% do scd.scd_refuse(
      '`' ~ ('until' if period.until else 'since') ~ '` is in the future. Give a past time, in UTC.'
    ) %}
  {% endif %}
  {{ return(period) }}
{% endmacro %}


{# SQL for each new value, by the column's name. One that its column would cut, round or refuse is refused. #}
{% macro scd_corrected_values(history, given) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set values = {} %}
  {% for name, value in given.items() %}
    {% set column = scd.scd_history_column(history, name | string) %}
    {% if scd.scd_is_in_key(history, column) %}
      {% do scd.scd_refuse('`set` names `' ~ name ~ '`, which is in the key.') %}
    {% elif value is not string and value is iterable or value is none and not column.nullable %}
      {% do scd.scd_refuse('`set` must give `' ~ name ~ '` one value that it can hold.') %}
    {% endif %}
    {% do scd.scd_check_given_value('set', column, value) %}
    {% set text = scd.scd_literals([value])[0] %}
    {% set sql = scd.scd_given_value_sql(history, text, column.type) if text else scd.scd_null_sql(column.type) %}
    {% if text and not scd.scd_fetch('select case when ' ~ scd.scd_is_same_value_sql(sql, text, column.type)
      ~ ' then 1 else 0 end as fits;')[0]['fits'] %}
      {% do scd.scd_refuse(
        '`set` gives `' ~ name ~ '` the value `' ~ value ~ '`, which a ' ~ column.type.sql ~ ' cannot hold.'
      ) %}
    {% endif %}
    {% do values.update({column.name: sql}) %}
  {% endfor %}
  {{ return(values) }}
{% endmacro %}


{% macro scd_given_value_sql(history, text, type) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% if type.family == 'text' %}
    {{ return(scd.scd_convert_sql(text, scd.scd_type('nvarchar', -1, none, history.probe.collation), type)) }}
  {% elif type.family == 'binary' %}
    {{ return('try_convert(' ~ type.sql ~ ', replace(upper(' ~ text ~ "), '0X', ''), 2)") }}
  {% elif type.family == 'moment' and type.name != 'datetimeoffset' %}
    {{ return('cast(' ~ scd.scd_instant_sql(text, scd.scd_type('nvarchar', -1)) ~ ' as ' ~ type.sql ~ ')') }}
  {% endif %}
  {{ return('try_cast(' ~ text ~ ' as ' ~ type.sql ~ ')') }}
{% endmacro %}


{% macro scd_is_same_value_sql(value, text, type) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% if type.family == 'text' %}
    {{ return('cast(' ~ value ~ ' as nvarchar(max)) collate Latin1_General_100_BIN2 = ' ~ text) }}
  {% elif type.family == 'binary' %}
    {{ return('datalength(' ~ value ~ ') * 2 = len(replace(upper(' ~ text ~ "), '0X', ''))") }}
  {% elif type.family == 'exact' %}
    {{ return('cast(' ~ value ~ ' as float) = try_cast(' ~ text ~ ' as float)') }}
  {% elif type.family == 'moment' %}
    {{ return(scd.scd_instant_sql(value, type) ~ ' = ' ~ scd.scd_instant_sql(text, scd.scd_type('nvarchar', -1))) }}
  {% endif %}
  {{ return(value ~ ' is not null') }}
{% endmacro %}


{# The counts, and the key's first versions that are written. #}
{% macro scd_correction_plan(history, counts) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set versions = scd.scd_history_versions_sql(
    dict(history, rows='#scd__difference', settled=true), [], ['scd__action']
  ) %}
  {% set lines = [
    'Plan: restate ' ~ scd.scd_count(counts['update'], 'version') ~ ', add '
    ~ scd.scd_number(counts['insert']) ~ ' and remove '
    ~ scd.scd_number(counts['delete']) ~ '.'
  ] %}
  {% for row in scd.scd_fetch(
    'select top 20 scd__action, scd__deleted, ' ~ scd.scd_report_version_sql([])
    ~ ' from ' ~ versions ~ ' as versions order by scd__from;'
  ) %}
    {% set sign = {'insert': '+', 'update': '~', 'delete': '-'}[row['scd__action']] %}
    {% do lines.append(
      '  ' ~ sign ~ ' ' ~ scd.scd_report_interval(row) ~ (': deleted' if row['scd__deleted'] else '')
    ) %}
  {% endfor %}
  {{ return(lines) }}
{% endmacro %}


{# Without a journal it makes a backup, and the key's versions must be those that it read. #}
{% macro scd_correction_checks(history, correction) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set backup, read = scd.scd_history_back_up(history), {'local': '#scd__uncorrected'} %}
  {% set rows = dict(
    history, local='(select * from ' ~ history.local ~ ' where ' ~ correction.is_key ~ ') as versions'
  ) %}
  {{ return([
    scd.scd_columns_check(history), scd.scd_same_rows_check(history, backup),
    scd.scd_same_rows_check(rows, read, 'overtaken')
  ]) }}
{% endmacro %}


{#
  A plain snapshot compares its source with the present version. So it would revert a correction of that, if the
  source's row then counts as a change and does not now.
#}
{% macro scd_check_correction_lasts(history, correction) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set sql = scd.scd_node_query(history.node) %}
  {% set problem = 'its strategy is a custom one' if history.strategy not in ('timestamp', 'check')
    else scd.scd_try_query(history, sql).problem and 'its query cannot run' %}
  {% set advice = 'Correct the source and run the snapshot, and then correct the past with `until`.' %}
  {% if problem %}
    {% do scd.scd_refuse(
      'The next run of ' ~ history.name ~ ' might revert a correction of the present, and ' ~ problem ~ '. ' ~ advice
    ) %}
  {% endif %}
  {% set rows = 'with scd__node as (\n' ~ sql ~ '\n)\nselect * from scd__node where ' ~ correction.is_key %}
  {% set after = scd.scd_next_events(history, rows, '#scd__corrected') %}
  {% if after and (not correction.assigned or after != scd.scd_next_events(history, rows, '#scd__uncorrected')) %}
    {% do scd.scd_refuse('The next run would revert this correction, since the source says otherwise. ' ~ advice) %}
  {% endif %}
{% endmacro %}


{# The events by which a run of the query `sql` would write values into the versions in the table `versions`. #}
{% macro scd_next_events(history, sql, versions) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set plan = scd.scd_plan(dict(history, rows=versions, ignores_overrides=true), sql, ['read_once', 'thorough']) %}
  {{ return(scd.scd_fetch(
    scd.scd_use_sql(history.database) ~ '\n' ~ history.header ~ 'with\n' ~ scd.scd_changes_sql(plan, plan.query)
    ~ "\nselect scd__event from scd__changes where scd__event in ('new', 'changed', 'returned', 'overwritten');"
  ) | map(attribute='scd__event') | unique | sort) }}
{% endmacro %}
