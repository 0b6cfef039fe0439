{#
  An entry is a state of a version, a delivery or an extract's date. It *stands* from the run that added it until the
  one that ends it. Nothing else about it changes, so the entries that stood after any run can still be told.
#}

{# True for an entry that stands now, or that stood after the run whose number is the SQL `run`. #}
{% macro scd_stands_sql(run=none) %}
  {{ return('scd__until is null' if run is none
    else '(scd__run <= ' ~ run ~ ' and (scd__until is null or scd__until > ' ~ run ~ '))') }}
{% endmacro %}


{# What follows FROM in a query for those of one type, or of a list of `types`. #}
{% macro scd_standing_sql(journal, types, run=none) -%}
  {%- set scd = dbt if dbt.scd_quote else fabricscd -%}
{{ journal.rows or journal.entries }} where scd__type in ('{{ scd.scd_as_list(types) | join("', '") }}')
        and {{ scd.scd_stands_sql(run) }}
{%- endmacro %}


{# The rest of a select list for `scd_record_sql`, after the history's columns. What is not `given` is NULL. #}
{% macro scd_entry_fields_sql(given) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set items = [] %}
  {% for name, type in scd.scd_entry_fields().items() if name not in ('scd__run', 'scd__until') %}
    {% do items.append(scd.scd_named_sql(given.get(name[5:]) or scd.scd_null_sql(type), name)) %}
  {% endfor %}
  {{ return(items | join(', ')) }}
{% endmacro %}


{# A query that ends those of the standing entries that meet `condition`. #}
{% macro scd_endings_sql(journal, condition) -%}
  {%- set scd = dbt if dbt.scd_quote else fabricscd -%}
select {{ journal.columns | join(', ', 'target') }}, {{ scd.scd_entry_fields_sql({'entry': 'scd__entry'}) }}
    from {{ journal.entries }} where {{ scd.scd_stands_sql() }} and {{ condition }}
{%- endmacro %}


{#
  The statement by which the run `journal.run` writes to the entries. Each row of the `queries` ends the entry that its
  `scd__entry` names, or is a new one if that is NULL.
#}
{% macro scd_record_sql(history, journal, queries, only_adds=false) -%}
  {%- set scd = dbt if dbt.scd_quote else fabricscd -%}
  {%- set entries, end, values = journal.entries, scd.scd_end_sql(history), scd.scd_new_entry_values(journal) -%}
  {%- set changes -%}
(
    select *, scd__last_entry + row_number()
        over (order by scd__at, {{ history.meta.valid_from.quoted }}) as scd__number
    from (
    {{ queries | select | join('\n    union all\n    ') }}
    ) as listed
    cross join (select coalesce(max(scd__entry), 0) as scd__last_entry from {{ entries }}) as latest
) as changes
  {%- endset -%}
  {%- set insert = 'insert into ' ~ entries ~ ' (' ~ values | join(', ') ~ ')\nselect '
    ~ values.values() | join(', ') -%}
  {%- if only_adds -%}
{{ insert }}
from {{ changes }}{{ end }}
  {%- elif scd.scd_writes_by_merge(history.probe) -%}
merge into {{ entries }} as entries
using {{ changes }}
    on entries.scd__entry = changes.scd__entry
when matched then update set scd__until = {{ journal.run }}
when not matched then insert ({{ values | join(', ') }})
    values ({{ values.values() | join(', ') }}){{ end }}
  {%- else -%}
    {%- set table = '#scd__entries_' ~ local_md5(changes)[:8] -%}
select * into {{ table }} from {{ changes }};
update entries set scd__until = {{ journal.run }}
from {{ entries }} as entries join {{ table }} as changes on entries.scd__entry = changes.scd__entry;
{{ insert }}
from {{ table }} as changes where scd__entry is null;
drop table {{ table }};
  {%- endif -%}
{%- endmacro %}


{# SQL by column. Where a journal that was cloned takes no NULL, an entry that has no value there gets a filler. #}
{% macro scd_new_entry_values(journal) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set values = {} %}
  {% for column in journal.columns %}
    {% set value = 'changes.' ~ column.target %}
    {% do values.update({
      column.target: value if column.stored.nullable
      else 'coalesce(' ~ value ~ ', ' ~ scd.scd_filler_sql(column.type) ~ ')'
    }) %}
  {% endfor %}
  {% for name in scd.scd_entry_fields() if name != 'scd__until' %}
    {% do values.update({name: 'changes.' ~ name}) %}
  {% endfor %}
  {{ return(dict(values, scd__entry='changes.scd__number', scd__run=journal.run)) }}
{% endmacro %}


{# For `scd_entry_fields_sql`: a new entry that is a copy of the one that is read. #}
{% macro scd_same_fields() %}
  {{ return({
    'type': 'scd__type', 'state': 'scd__state', 'at': 'scd__at', 'from': 'scd__from', 'rules': 'scd__rules',
    'untracked': 'scd__untracked',
  }) }}
{% endmacro %}


{#
  A query that reads `entries`, which has the columns that `scd_record_sql` takes, with the runs in which they stand.
#}
{% macro scd_with_runs_sql(journal, entries, run, until='cast(null as int)') -%}
  {%- set scd = dbt if dbt.scd_quote else fabricscd -%}
select {{ journal.columns | join(', ', 'target') }}, {{ run }} as scd__run, {{ until }} as scd__until,
        {{ scd.scd_entry_fields_sql(dict(scd.scd_same_fields(), entry='0')) }}
    from ({{ entries }}) as listed
{%- endmacro %}
