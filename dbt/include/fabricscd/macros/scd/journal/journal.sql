{# Finding a history's journal. docs/design.md has its format. #}

{% macro scd_journal_suffixes() %}
  {{ return(['__scd_runs', '__scd_journal']) }}
{% endmacro %}


{% macro scd_wants_journal(spec) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {{ return(spec.settings.journal or scd.scd_is_backfill(spec.settings)) }}
{% endmacro %}


{# The names of the table of `runs` and of that of `entries`. #}
{% macro scd_journal_tables(spec) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set tables = {} %}
  {% for name, suffix in zip(['runs', 'entries'], scd.scd_journal_suffixes()) %}
    {% do tables.update({
      name: scd.scd_table_names(spec.database, spec.schema, scd.scd_name_beside(spec.identifier, suffix))
    }) %}
  {% endfor %}
  {{ return(tables) }}
{% endmacro %}


{% macro scd_find_journal(history, log=none) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set tables = scd.scd_journal_tables(history) %}
  {% set runs, entries = scd.scd_columns_of(history.probe, [tables.runs, tables.entries], log) %}
  {% set journal = scd.scd_found_journal(history, runs, entries) %}
  {% do scd.scd_refuse_broken_journal(history, journal) if (runs or entries) and not journal.exists %}
  {{ return(journal) }}
{% endmacro %}


{% macro scd_refuse_broken_journal(history, journal) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% do scd.scd_refuse(
    'The journal of ' ~ history.label ~ ' has lost its runs or its entries. Bring them back, or remove the rest with `'
    ~ scd.scd_journal_drop_sql(journal) ~ '`'
  ) %}
{% endmacro %}


{#
  What the catalog says, given the columns of the two tables. `scd_fit_journal` and `scd_read_journal` add to it.
    runs, entries  the two tables; `tables` has all their names
    exists         whether they are there; `is_old`, whether in format 1
    stored         the columns of the history that the entries have; `added` names those that came after its own
#}
{% macro scd_found_journal(history, runs=[], entries=[]) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set tables, is_old = scd.scd_journal_tables(history),
    runs != [] and 'layout' not in runs | map(attribute='name') %}
  {% set own = ['scd__run', 'scd__kind', 'scd__state', 'scd__at'] if is_old else scd.scd_entry_fields() %}
  {% set names = entries | map(attribute='name') | list %}
  {{ return({
    'added': names[names.index('scd__untracked'):] if 'scd__untracked' in names else [],
    'tables': tables, 'runs': tables.runs.table, 'entries': tables.entries.table, 'label': tables.entries.label,
    'exists': runs != [] and entries != [], 'is_old': is_old, 'stored': entries | rejectattr('name', 'in', own) | list,
  }) }}
{% endmacro %}


{% macro scd_journal_drop_sql(journal) -%}
drop table if exists {{ journal.tables.entries.local }}; drop table if exists {{ journal.tables.runs.local }};
{%- endmacro %}


{# The history as its journal knows it: with the journal's columns, and without rows if the table is gone. #}
{% macro scd_history_by_journal(history, journal) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set known = scd.scd_history_of(history, probe=dict(history.probe, exists=true, columns=journal.stored)) %}
  {% set names = journal.stored | join(', ', 'quoted') %}
  {% set rows = '(select ' ~ names ~ ' from ' ~ journal.entries ~ ' where 1 = 0) as no_versions' %}
  {{ return(dict(known, probe=history.probe, rows=history.rows if history.probe.exists else rows)) }}
{% endmacro %}


{# The journal, for a reader that has no answer without it. `found` spares looking for it again. #}
{% macro scd_readable_journal(history, purpose, found=none) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% if not scd.scd_wants_journal(history) %}
    {% do scd.scd_refuse(
      purpose ~ ' needs a journal, and ' ~ history.label ~ ' keeps none. '
      ~ 'Set `journal: true` under `meta.scd`, which remembers the runs from then on.'
    ) %}
  {% endif %}
  {% set journal = found or scd.scd_find_journal(history) %}
  {% if not journal.exists or journal.is_old %}
    {% do scd.scd_refuse(
      purpose ~ ' needs the journal of ' ~ history.label ~ ', which the next `dbt snapshot` '
      ~ ('upgrades' if journal.exists else 'starts') ~ '. Run that first.'
    ) %}
  {% endif %}
  {{ return(scd.scd_fit_journal(history, journal)) }}
{% endmacro %}
