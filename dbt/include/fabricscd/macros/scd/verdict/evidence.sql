{# What a verdict rests on. Many snapshots share each query, since on Fabric each has a fixed cost. #}

{# For each of `specs`, its history and the row of its totals: none without a table, or one that says it `failed`. #}
{% macro scd_evidence(specs) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set probe, evidence = scd.scd_probe(dict(specs[0], any_table=true)), [] %}
  {% for database, group in specs | groupby('database', case_sensitive=true) %}
    {% for batch in group | batch(20) %}
      {% set histories = scd.scd_surveyed_histories(probe, batch) %}
      {% set built = histories | selectattr('probe.exists') | list %}
      {% set rows = scd.scd_totals(built | selectattr('journal') | list) %}
      {% do rows.update(scd.scd_totals(built | rejectattr('journal') | list)) %}
      {% for history in histories %}
        {# An end in the future may be a former sentinel, which costs two more scans to look for. #}
        {% set row = rows.get(history.table) %}
        {% set is_unsettled = history.settled and row and row.get('future_end') %}
        {% set history = dict(history, settled=false) if is_unsettled else history %}
        {% do evidence.append((history, scd.scd_totals([history])[history.table] if is_unsettled else row)) %}
      {% endfor %}
    {% endfor %}
  {% endfor %}
  {{ return(evidence) }}
{% endmacro %}


{#
  The histories of `specs`, which share a database, each with its `journal` if it keeps one, the names in
  `missing_meta`, and whether it `is_protected` or `has_half_a_journal`. Three queries stand in for their probes.
#}
{% macro scd_surveyed_histories(probe, specs) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set tables, histories = [], [] %}
  {% for spec in specs %}
    {% set journal = scd.scd_journal_tables(spec) %}
    {% do tables.extend([spec, journal.runs, journal.entries]) %}
  {% endfor %}
  {% set sentinels = specs | selectattr('sentinel') | list and scd.scd_fetch(scd.scd_sentinels_sql(specs))[0] %}
  {% set protected = [] if probe.babelfish
    else scd.scd_fetch(scd.scd_protected_sql(specs)) | map(attribute='place') | list %}
  {% for columns, runs, entries in scd.scd_columns_of(probe, tables) | batch(3) %}
    {% set spec, missing = specs[loop.index0], [] %}
    {% for role, name in spec.meta_names.items() if columns and role != 'is_deleted' %}
      {% do missing.append(name) if not scd.scd_find_column(name, columns) %}
    {% endfor %}
    {% set history = scd.scd_history_of(spec, probe=dict(
      probe, exists=columns != [] and not missing, columns=[] if missing else columns,
      sentinel=scd.scd_time_text(sentinels and sentinels[loop.index0]),
    )) %}
    {% set journal, is_wanted = scd.scd_found_journal(history, runs, entries), scd.scd_wants_journal(spec) %}
    {% do histories.append(dict(
      history, settled=not history.former, missing_meta=missing, is_protected=loop.index in protected,
      journal=is_wanted and journal.exists
        and (scd.scd_fit_journal(history, journal) if history.probe.exists else journal),
      has_half_a_journal=is_wanted and (runs or entries) and not journal.exists,
    )) %}
  {% endfor %}
  {{ return(histories) }}
{% endmacro %}


{#
  The rows of totals, by table, of histories that all have a journal or all have none. If the query fails, each is tried
  alone, so that one does not hide the rest.
#}
{% macro scd_totals(histories) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set queries, totals = [], {} %}
  {% for history in histories %}
    {% do queries.append(scd.scd_totals_sql(history, loop.index0)) %}
  {% endfor %}
  {% set rows = scd.scd_fetch(scd.scd_caught_sql(queries | join('\nunion all\n'))) if histories else [] %}
  {% if rows | length == histories | length and not rows | selectattr('verdict') | list %}
    {% for row in rows %}
      {% do totals.update({histories[row['place'] | int].table: row}) %}
    {% endfor %}
  {% elif histories | length == 1 %}
    {% do totals.update({histories[0].table: {'failed': true, 'problem': rows[0]['problem'] if rows else none}}) %}
  {% else %}
    {% for history in histories %}
      {% do totals.update(scd.scd_totals([history])) %}
    {% endfor %}
  {% endif %}
  {{ return(totals) }}
{% endmacro %}
