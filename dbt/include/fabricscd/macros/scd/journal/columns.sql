{# The journal's columns follow those of its history, but it never loses or narrows one. #}

{# The columns that an entry has besides the history's, with their types. #}
{% macro scd_entry_fields() %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set time = scd.scd_type('datetime2', none, 6) %}
  {{ return({
    'scd__entry': scd.scd_type('bigint'), 'scd__run': scd.scd_type('int'), 'scd__until': scd.scd_type('int'),
    'scd__type': scd.scd_type('varchar', 8), 'scd__state': scd.scd_type('varchar', 8),
    'scd__at': time, 'scd__from': time,
    'scd__rules': scd.scd_type('varchar', 8), 'scd__untracked': scd.scd_type('varchar', 8000),
  }) }}
{% endmacro %}


{#
  The journal, with the `columns` that it needs for this history, and the `alterations` that give it those. It takes on
  the history's columns that are named in `adopted`, and no others that were added since it began. Beyond what
  `scd_alterations` needs, each column has SQL for its `value` in the history, and for its `prior` one in the journal.
#}
{% macro scd_fit_journal(history, journal, adopted=[]) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set pairs, columns = scd.scd_pair_aliases(history, history.columns, journal.stored), [] %}
  {% for column in history.columns
      if column.name in pairs or column.name in adopted or column not in history.data or not journal.exists %}
    {% do columns.append(scd.scd_journal_column(history, journal, column, pairs.get(column.name))) %}
  {% endfor %}
  {% for stored in journal.stored | reject('in', pairs.values() | list) %}
    {% do columns.append(dict(
      stored, stored=stored, source=none, target=stored.quoted, nullable=true,
      value=scd.scd_null_sql(stored.type), prior=stored.quoted,
    )) %}
  {% endfor %}
  {{ return(dict(journal, columns=columns, alterations=scd.scd_alterations(columns) if journal.exists else [])) }}
{% endmacro %}


{# The journal's column for the history's `source`. `stored` is the one that it has so far, if any. #}
{% macro scd_journal_column(history, journal, source, stored) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set type = scd.scd_storable_type(history.probe, source.type) if source.type.family == 'other' else source.type %}
  {% set is_meta = source not in history.data %}
  {% set was_text = stored and is_meta and stored.type.family == 'text' and type.family == 'moment' %}
  {% set type = scd.scd_common_type(stored.type, type) if stored and not was_text else type %}
  {% if not type %}
    {% do scd.scd_refuse(
      'The column `' ~ source.name ~ '` is ' ~ source.type.sql ~ ' in ' ~ history.label ~ ' and ' ~ stored.type.sql
      ~ ' in its journal, and no type holds both. Change it back, or keep the old values under another name: `'
      ~ scd.scd_rename_column_sql(journal.tables.entries.local, stored.quoted, stored.name ~ '_old') ~ '`'
    ) %}
  {% elif source.name | lower in scd.scd_entry_fields() %}
    {% do scd.scd_refuse(
      'A journal has a column `' ~ source.name ~ '` of its own. Give yours another name, with `renamed`.'
    ) %}
  {% elif journal.exists and is_meta and not stored and source != history.meta.get('is_deleted') %}
    {% do scd.scd_refuse(
      journal.label ~ ' has no meta column `' ~ source.name ~ '`. Rename the column there as in ' ~ history.label ~ '.'
    ) %}
  {% endif %}
  {% set filled = "'False'" if source == history.meta.get('is_deleted') else scd.scd_null_sql(type) %}
  {{ return({
    'name': source.name, 'quoted': source.quoted, 'target': source.quoted, 'type': type, 'nullable': source.nullable,
    'stored': stored, 'source': source, 'value': scd.scd_convert_sql(source.quoted, source.type, type),
    'prior': scd.scd_widened_sql(stored.quoted, stored.type, type) if stored else filled,
  }) }}
{% endmacro %}


{# The journal once it has its `columns`. Only a clone has some that are NOT NULL. #}
{% macro scd_altered_journal(history, journal, is_clone=false) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set stored, altered = [],
    journal.alterations | rejectattr('action', 'eq', 'rename') | map(attribute='column') | list %}
  {% for column in journal.columns %}
    {% set before = column.source if is_clone else column.stored %}
    {% do stored.append({
      'name': column.name, 'quoted': column.target, 'type': column.type,
      'nullable': not before or before.nullable or before.identity or column in altered,
    }) %}
  {% endfor %}
  {{ return(scd.scd_fit_journal(
    history, dict(journal, stored=stored, exists=true, is_old=false, rows=journal.entries)
  )) }}
{% endmacro %}


{# The history with `rows` that have the journal's columns. #}
{% macro scd_history_in(history, journal, rows) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set columns = [] %}
  {% for column in journal.columns %}
    {% do columns.append({'name': column.name, 'quoted': column.target, 'type': column.type}) %}
  {% endfor %}
  {% set shaped = scd.scd_history_of(history, probe=dict(history.probe, exists=true, columns=columns)) %}
  {{ return(dict(shaped, probe=history.probe, rows=rows, settled=true)) }}
{% endmacro %}


{# A select list of the journal's columns, each from its `field`: `value` or `prior`. #}
{% macro scd_journal_columns_sql(journal, field) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set items = [] %}
  {% for column in journal.columns %}
    {% do items.append(scd.scd_named_sql(column[field], column.target)) %}
  {% endfor %}
  {{ return(items | join(', ')) }}
{% endmacro %}
