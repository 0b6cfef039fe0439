{#
  What can be wrong with a row, as pairs of a note and a condition: a value is `cut` by the type that was described a
  moment ago, the row is `incomplete` under `not_null`, or it is `undated`, or its time is `unreadable`. A delete
  needs no time, unless it must be put in order among its key's rows: then it is `unplaced`.
#}
{% macro scd_row_notes(plan, checks_all) %}
  {% set scd, time, notes, columns = dbt if dbt.scd_quote else fabricscd, plan.time, [], [] %}
  {% for column in plan.columns if checks_all or column.read != column.quoted %}
    {% do columns.append(column) %}
  {% endfor %}
  {% do notes.append(('cut', scd.scd_any_misfit_sql(plan, columns, 'quoted'))) %}
  {% set flags = scd.scd_row_flags(plan) %}
  {% set has_key = ' and case when ' ~ flags.scd__truncates ~ ' then 0 else 1 end = 1' if flags.scd__truncates
    else '' %}
  {% for column in plan.required %}
    {% do notes.append(('incomplete', column.quoted ~ ' is null' ~ has_key)) %}
  {% endfor %}
  {% if time %}
    {% set given = scd.scd_blank_to_null_sql(time.expression, time.type) %}
    {% set is_undated_delete = flags and given ~ ' is null and (' ~ flags.values() | join(' or ') ~ ')' %}
    {% do notes.append((none if plan.settings.on_duplicate_key == 'error' else 'unplaced', is_undated_delete)) %}
    {% do notes.append(('undated', given ~ ' is null')) %}
    {% set is_unreadable = given ~ ' is not null and ' ~ scd.scd_row_time_sql(plan) ~ ' is null' %}
    {% do notes.append(('unreadable', is_unreadable)) if time.type.family == 'text' %}
  {% endif %}
  {{ return(notes | selectattr(1) | list) }}
{% endmacro %}


{# The first of `notes` whose condition holds, or else `otherwise`. #}
{% macro scd_first_note_of_sql(notes, otherwise=none) -%}
  {%- for note, condition in notes if condition -%}
{{ 'case' if loop.first }}
            when {{ condition }} then {{ "'" ~ note ~ "'" if note else 'null' }}
    {%- if loop.last %}{{ '\n            else ' ~ otherwise if otherwise }}
        end
    {%- endif -%}
  {%- else -%}
{{ otherwise or 'cast(null as varchar(10))' }}
  {%- endfor -%}
{%- endmacro %}


{# `field` says by which of its names each of the `columns` goes. Empty if there is none to test. #}
{% macro scd_any_misfit_sql(plan, columns, field) %}
  {% set scd, misfits = dbt if dbt.scd_quote else fabricscd, [] %}
  {% for column in columns if scd.scd_is_exact_type(plan.probe, column.source_type) %}
    {% do misfits.append(scd.scd_misfit_sql(column[field], column.source_type)) %}
  {% endfor %}
  {{ return(misfits | join('\n                or ')) }}
{% endmacro %}
