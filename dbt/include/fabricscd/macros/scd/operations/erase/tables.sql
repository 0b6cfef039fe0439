{# The tables and the columns that an erasure reaches. #}

{#
  The history, if it or its journal is there, and its backups from the newest on. Each has its `companions`, its
  `journal` and a typed key.
#}
{% macro scd_erase_tables(spec, beside) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set tables = [] %}
  {% for names in [{'companions': beside.companions}] + beside.backups | reverse | list %}
    {% set table = scd.scd_history_or_lost(dict(spec, **names)) %}
    {% for column in (tables[0].data if tables else []) if scd.scd_is_in_key(tables[0], column)
        and not scd.scd_is_in_key(table, scd.scd_find_alias(spec, column.name, table.data) or {'name': ''}) %}
      {% do scd.scd_refuse(
        'The backup ' ~ table.label ~ ' has no column `' ~ column.name ~ '`, so the key cannot be found in it. '
        ~ 'Give its former name in the setting `renamed`, or drop that backup.'
      ) %}
    {% endfor %}
    {% set journal = scd.scd_operation_journal(table, 'leave', false) %}
    {% if table.probe.exists or journal %}
      {% do tables.append(dict(table, journal=journal, key=scd.scd_history_parts(table, table.unique_key, true))) %}
    {% endif %}
  {% endfor %}
  {% set remains = (beside.companions.values() | list + beside.orphans) | map(attribute='label') | join(', ') %}
  {{ return(tables or scd.scd_refuse(
    'There is no table ' ~ spec.label ~ ', and no backup of it.' ~ (' Drop what is left: ' ~ remains if remains else '')
  )) }}
{% endmacro %}


{# The work tables of a run that was killed may hold the key too. #}
{% macro scd_erase_scratch_tables(spec) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set tables = [] %}
  {% for name in scd.scd_probe(spec, lists_scratch=true).scratch_tables %}
    {% do tables.append(scd.scd_names_at(spec, name)) %}
  {% endfor %}
  {{ return(tables) }}
{% endmacro %}


{# The names in `columns`. An empty list must not pass for the whole key. #}
{% macro scd_erase_names(tables, columns) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set names = [] if columns is none else scd.scd_names_argument('columns', columns)
    or scd.scd_refuse('`columns` is empty. Name some, or leave it out to remove the whole key.') %}
  {% for name in names %}
    {% set found = [] %}
    {% for table in tables if scd.scd_find_alias(table, name, table.data + scd.scd_journal_only_columns(table)) %}
      {% do found.append(table) %}
    {% endfor %}
    {% if not found %}
      {% do scd.scd_refuse(
        '`columns` names `' ~ name ~ '`, which is no column of `' ~ tables[0].name ~ '`. It has '
        ~ tables[0].data | map(attribute='name') | join(', ') ~ '.'
      ) %}
    {% endif %}
  {% endfor %}
  {{ return(names) }}
{% endmacro %}


{# The columns of `table` that `names` mean. A backup may be older than one, or hold it under another name. #}
{% macro scd_erase_columns(history, table, names) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set columns, absent = [], [] %}
  {% for name in names %}
    {% set column = scd.scd_find_alias(table, name, table.data) %}
    {% if column and (scd.scd_is_in_key(table, column) or not column.nullable) %}
      {% do scd.scd_refuse('`columns` names `' ~ name ~ '`, which ' ~ (
        'is in the key. Leave `columns` out to remove the whole key.' if scd.scd_is_in_key(table, column)
        else 'is NOT NULL in ' ~ table.label ~ '. Make it nullable first.'
      )) %}
    {% endif %}
    {% do (columns if column else absent).append(column or name) if column not in columns %}
  {% endfor %}
  {% set known = scd.scd_pair_aliases(table, history.data, table.data).values() | list %}
  {% set strangers = table.data | reject('in', known) | list %}
  {% if absent and strangers and not strangers | select('in', columns) | list %}
    {% do scd.scd_refuse(
      'The backup ' ~ table.label ~ ' has no column `' ~ absent[0] ~ '`, but may hold it as `'
      ~ strangers | map(attribute='name') | join('` or `') ~ '`. Add its former name to `columns`, or drop that backup.'
    ) %}
  {% endif %}
  {{ return(columns) }}
{% endmacro %}


{# The columns that were dropped or renamed by hand. Nobody sees them, so they are blanked with any other. #}
{% macro scd_journal_only_columns(table) %}
  {{ return(table.journal.columns | rejectattr('source') | list if table.journal else []) }}
{% endmacro %}
