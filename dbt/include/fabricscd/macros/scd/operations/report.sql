{# Findings, for a person to read. #}

{#
  The first `limit` of `rows` for each `scd__kind`, in order of key and `scd__from`. Each comes with
  the `total` of its kind, and with `sum1`, `sum2`... of the columns in `sums`.
#}
{% macro scd_report_sample_sql(rows, key, limit, sums=[]) -%}
  {%- set scd = dbt if dbt.scd_quote else fabricscd -%}
select scd__kind, total, {% for column in sums %}sum{{ loop.index }}, {% endfor %}{{ scd.scd_report_version_sql(key) }}
from (
    select *, count_big(*) over (partition by scd__kind) as total,
  {%- for column in sums %}
        sum(cast({{ column }} as bigint)) over (partition by scd__kind) as sum{{ loop.index }},
  {%- endfor %}
        row_number() over (partition by scd__kind
            order by {{ key | map(attribute='alias') | join(', ') }}, scd__from, scd__to) as scd__place
    from {{ rows }} as found
) as placed
where scd__place <= {{ limit }}
order by scd__kind, scd__place;
{%- endmacro %}


{# What `scd_report_version` reads. Values travel as text, which every driver leaves as it is. #}
{% macro scd_report_version_sql(key) -%}
  {%- set scd = dbt if dbt.scd_quote else fabricscd -%}
  {%- for part in key %}{{ scd.scd_as_text_sql(part.alias, part.type) }} as key{{ loop.index }}, {% endfor -%}
cast(scd__from as varchar(41)) as starts, cast(scd__to as varchar(41)) as ends
{%- endmacro %}


{% macro scd_report_version(key, row) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set values = [] %}
  {% for part in key %}
    {% do values.append(row['key' ~ loop.index]) %}
  {% endfor %}
  {{ return(scd.scd_report_key(key, values) ~ ': ' ~ scd.scd_report_interval(row)) }}
{% endmacro %}


{% macro scd_report_key(key, values) %}
  {% set scd, parts = dbt if dbt.scd_quote else fabricscd, [] %}
  {% for part, value in zip(key, values) %}
    {% set text = none if value is none else value | string %}
    {% do parts.append(part.name ~ ' = ' ~ scd.scd_report_value(text, part.type)) %}
  {% endfor %}
  {{ return(parts | join(', ')) }}
{% endmacro %}


{% macro scd_report_interval(row) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set ends = scd.scd_short_time(row['ends']) %}
  {% set is_open = ends == '9999-12-31 23:59:59.999999' %}
  {{ return(scd.scd_short_time(row['starts']) ~ ' to ' ~ ('open' if is_open else ends)) }}
{% endmacro %}


{% macro scd_report_value(text, type) %}
  {% if text is none %}
    {{ return('NULL') }}
  {% elif type.family == 'float' %}
    {{ return(text | float | string) }}
  {% elif type.family == 'moment' %}
    {{ return((dbt if dbt.scd_quote else fabricscd).scd_short_time(text)) }}
  {% endif %}
  {% set text = text[:200] ~ '...' if text | length > 200 else text %}
  {{ return('%r' | format(text) if type.family == 'text' else text) }}
{% endmacro %}


{# A heading and examples for each kind in a sample. `titles` maps kinds to headings, and `columns` names its sums. #}
{% macro scd_report_findings(sample, key, titles, columns=[]) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set lines = [] %}
  {% for kind, title in titles.items() %}
    {% set found = scd.scd_sample_of_kind(sample, key, kind, columns) %}
    {% do lines.append('  ' ~ title ~ ': ' ~ found.counts) if found %}
    {% for example in (found.examples if found else []) %}
      {% do lines.append('    ' ~ example) %}
    {% endfor %}
  {% endfor %}
  {{ return(lines) }}
{% endmacro %}


{# The `total` of one kind in a sample, that with its sums as `counts`, and its `examples`. None if there is none. #}
{% macro scd_sample_of_kind(sample, key, kind, columns=[]) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set rows, examples, sums = sample | selectattr('scd__kind', 'eq', kind) | list, [], [] %}
  {% if not rows %}
    {{ return(none) }}
  {% endif %}
  {% for row in rows %}
    {% do examples.append(scd.scd_report_version(key, row)) %}
  {% endfor %}
  {% for name in columns %}
    {% set count = rows[0]['sum' ~ loop.index] | int %}
    {% do sums.append(name ~ ' in ' ~ scd.scd_number(count)) if count %}
  {% endfor %}
  {% set total = rows[0]['total'] | int %}
  {{ return({
    'total': total, 'examples': examples,
    'counts': scd.scd_number(total) ~ (' (' ~ sums | join(', ') ~ ')' if sums else ''),
  }) }}
{% endmacro %}


{% macro scd_report_size(history) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set row = scd.scd_fetch(
    'select count_big(*) as versions, cast(max(' ~ scd.scd_history_time_sql(history, 'valid_from')
    ~ ') as varchar(41)) as latest from ' ~ history.rows ~ ';'
  )[0] %}
  {{ return(
    history.label ~ ': ' ~ scd.scd_count(row['versions'] | int, 'version')
    ~ (', the latest from ' ~ scd.scd_short_time(row['latest']) if row['latest'] else '')
  ) }}
{% endmacro %}


{% macro scd_report_lines(lines) %}
  {% do log(lines | join('\n'), info=true) if lines %}
{% endmacro %}


{# What `scd_report_run` reads, from the table of runs. #}
{% macro scd_report_run_sql() -%}
  {%- set scd = dbt if dbt.scd_quote else fabricscd -%}
  {%- set types = dict(scd.scd_run_fields(), clock=scd.scd_type('varchar', 40)) -%}
  {%- for name in ['run', 'action', 'clock'] + scd.scd_run_counts() -%}
cast("{{ name }}" as {{ types[name].sql }}) as "{{ name }}"{{ ', ' if not loop.last }}
  {%- endfor -%}
{%- endmacro %}


{% macro scd_report_run(row) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set counts = scd.scd_report_counts(row) %}
  {{ return(
    'run ' ~ row['run'] ~ ' (' ~ row['action'] ~ ') at ' ~ scd.scd_short_time(row['clock'])
    ~ (': ' ~ counts if counts else '')
  ) }}
{% endmacro %}
