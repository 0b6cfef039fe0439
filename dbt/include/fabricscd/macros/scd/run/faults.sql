{# Refusing rows that no history could take. #}

{# `faults` is a derived table with the key and the kind of each faulty row. #}
{% macro scd_refuse_faults(run, plan, faults) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set sql = scd.scd_use_workplace_sql(plan.history) ~ '\n'
    ~ scd.scd_examples_sql(plan, faults) %}
  {% set rows, examples = scd.scd_send(run.log, 'examples', sql), [] %}
  {% for row in rows if row['fault'] == rows[0]['fault'] %}
    {% do examples.append(scd.scd_key_example(plan, row)) %}
  {% endfor %}
  {% set kind, total = rows[0]['fault'], rows[0]['total'] | int %}
  {% set has_moved = kind == 'duplicate' and scd.scd_source_has_moved(run, plan, faults, total) %}
  {% set fault, remedy = scd.scd_describe_fault(plan, 'moved' if has_moved else kind) %}
  {% do scd.scd_refuse_staged(run, plan,
    'The query gives ' ~ fault ~ ' for ' ~ scd.scd_count(total, 'key') ~ ', such as ' ~ examples | join(', ') ~ '. '
      ~ remedy
  ) %}
{% endmacro %}


{# With deletes, `lookback` reads the recent rows and the older ones apart. A row that changed between is in both. #}
{% macro scd_source_has_moved(run, plan, faults, total) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% if not (plan.route == 'compare' and plan.settings.lookback and plan.deletes_missing)
    or plan.settings.on_duplicate_key == 'latest' %}
    {{ return(false) }}
  {% endif %}
  {% set repeated = '(select * from ' ~ faults ~ " as faults where scd__event = 'duplicate')" %}
  {{ return(scd.scd_send(run.log, 'rows', scd.scd_source_rows_sql(plan, repeated))[0]['given'] | int <= total) }}
{% endmacro %}


{# What the query gives, and the remedy. #}
{% macro scd_describe_fault(plan, kind) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {{ return({
    'backwards': ('a row whose `updated_at` is over a day before that of an earlier one by `sequence_by`',
      'If the log has restarted, put a column that counts its restarts, and is NULL before them, first in '
      ~ '`sequence_by`. Else correct the times.'),
    'cut': ('values that no longer fit its columns\' types',
      'The source was rebuilt meanwhile. Run the snapshot again.'),
    'duplicate': ('duplicate rows' ~ (' in one extract' if plan.extract else ''), scd.scd_duplicates_remedy(plan)),
    'future': ('an `updated_at` more than a day in the future',
      'A change log is put in order by it. Correct those rows, or leave them out.'),
    'incomplete': ('NULL in a column that the contract makes `not_null`', 'Fill it in, or remove the constraint.'),
    'moved': ('different rows in the two reads that `lookback` makes',
      'The source changed meanwhile. Run the snapshot again.'),
    'tangled': ('changes next to stored versions that overlap or lie in the future', 'Mend those with `scd_repair`.'),
    'undatable': ('an `extract_time` that is NULL, unreadable or in the future',
      'Correct those rows, or leave them out.'),
    'unplaced': ('a delete with no `updated_at`, which cannot be put in order,',
      plan.time and scd.scd_unplaced_remedy(plan)),
    'unreadable': ('an `updated_at` that is not an ISO date or time', 'Convert it in the query, or make it NULL.'),
  }[kind]) }}
{% endmacro %}


{# Each setting that it names is one that the config can take. #}
{% macro scd_duplicates_remedy(plan) %}
  {% if plan.sequence_by %}
    {{ return('They differ but share their `sequence_by`. Keep one in the query, or add a column to that setting.') }}
  {% elif plan.settings.on_duplicate_key != 'error' %}
    {% set remedy = 'They differ but share their `updated_at`. Keep one in the query, or set `order_by`' %}
  {% elif plan.time %}
    {% set remedy = 'Make `unique_key` unique, or set `on_duplicate_key`' %}
  {% else %}
    {% set remedy = 'Make `unique_key` unique, or give the snapshot an `updated_at` and set `on_duplicate_key`' %}
  {% endif %}
  {% set resent = ' If a file was sent again, name the column that numbers the loads in `extract_version`.' %}
  {{ return(remedy ~ ' under `meta.scd`.' ~ (resent if plan.extract and not plan.extract_version else '')) }}
{% endmacro %}


{# The column keeps its name, since a change log may not change its `updated_at`. #}
{% macro scd_unplaced_remedy(plan) %}
  {% set name = (plan.time.inputs | first or {'name': 'updated_at'}).name %}
  {{ return(
    'Give it a time in the query, under the same column name, as in `coalesce(' ~ name ~ ', loaded_at) as ' ~ name
      ~ '`.'
  ) }}
{% endmacro %}


{% macro scd_key_example(plan, row) %}
  {% set parts = [] %}
  {% for part in plan.key %}
    {% set value = row['part_' ~ loop.index] %}
    {% do parts.append(part.name ~ ' = ' ~ ('NULL' if value is none else value | trim)) %}
  {% endfor %}
  {{ return('(' ~ parts | join(', ') ~ ')') }}
{% endmacro %}
