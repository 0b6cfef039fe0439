{#
  A delivery remembers the config that it was loaded under, so that a change of config restates nothing.
  These macros take the `columns` of the history or of the query, by the names that the config uses.
#}

{# Whether each version starts at its delivery's time. Else extracts have an `updated_at` as well. #}
{% macro scd_starts_at_once(spec) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set settings = spec.settings %}
  {{ return(not (settings.extract_time and spec.updated_at)
    or scd.scd_plain_name(spec.updated_at) == scd.scd_plain_name(settings.extract_time)
      and not settings.updated_at_timezone and settings.updated_at_precision is none) }}
{% endmacro %}


{% macro scd_plain_name(text) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {{ return(scd.scd_unquote_name(text | string | trim) | lower) }}
{% endmacro %}


{# The columns whose change starts a version: all that matter under the timestamp strategy. #}
{% macro scd_tracked_columns(spec, columns) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set settings, tracked = spec.settings, [] %}
  {% set left_out = settings.check_except + settings.overwrite + scd.scd_as_list(settings.extract_time)
    + scd.scd_as_list(settings.extract_version) %}
  {% set takes_all = spec.strategy != 'check' or spec.check_cols == 'all' %}
  {% set names = (left_out if takes_all else scd.scd_as_list(spec.check_cols)) | map('string') | list %}
  {% set named = [] %}
  {% for name in names %}
    {% do named.append(scd.scd_find_alias(spec, name, columns)) %}
  {% endfor %}
  {{ return(columns | reject('in', named) | list if takes_all else columns | select('in', named) | list) }}
{% endmacro %}


{# The columns by which a delivery that comes again is the same: the tracked ones, and those that the config reads. #}
{% macro scd_compared_columns(spec, columns) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set settings, tracked, compared = spec.settings, scd.scd_tracked_columns(spec, columns), [] %}
  {% set read = spec.unique_key + settings.delete_scope + scd.scd_as_list(settings.deleted_when)
    + scd.scd_as_list(spec.updated_at) %}
  {% set read = read + ([] if settings.extract_time else settings.order_by + settings.sequence_by) %}
  {% for column in columns if column in tracked or scd.scd_names_column(read, column) %}
    {% do compared.append(column) %}
  {% endfor %}
  {{ return(compared) }}
{% endmacro %}


{# `scd__untracked`: a mark for each column whose changes are not remembered, and one for what a delete is. #}
{% macro scd_untracked_marks(spec, columns) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set compared, marks = scd.scd_compared_columns(spec, columns), [] %}
  {% set carried, date = spec.settings.carry_forward, scd.scd_as_list(spec.settings.extract_time) %}
  {% set remembered = spec.settings.overwrite + date + scd.scd_as_list(carried) %}
  {% for column in (columns if carried != 'all' else []) if column not in compared
    and not scd.scd_names_column(remembered, column) %}
    {% do marks.append(scd.scd_column_mark(column)) %}
  {% endfor %}
  {{ return(marks | sort | join ~ scd.scd_delete_mark(spec)) }}
{% endmacro %}


{% macro scd_delete_mark(spec) %}
  {{ return('!' ~ local_md5(spec.settings.deleted_when)[:5] ~ ' ' if spec.settings.deleted_when else '') }}
{% endmacro %}


{% macro scd_column_mark(column) %}
  {{ return(local_md5(column.name | lower)[:6] ~ ' ') }}
{% endmacro %}


{# The marks of `columns` that the query did not have yet. #}
{% macro scd_lacked_marks(columns) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set marks = [] %}
  {% for column in columns %}
    {% do marks.append('?' ~ scd.scd_column_mark(column)) %}
  {% endfor %}
  {{ return(marks | join) }}
{% endmacro %}


{# `scd__rules`: a mark for all that decides whether a delivery starts a version. #}
{% macro scd_rules_mark(spec, columns) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set checked = scd.scd_tracked_columns(spec, columns) if spec.strategy == 'check' else [] %}
  {{ return(local_md5(tojson([
    spec.strategy, checked | map(attribute='name') | map('lower') | sort, spec.settings.overwrite | sort,
    spec.settings.deleted_when,
  ]))[:6]) }}
{% endmacro %}


{# What the deliveries are told apart by. The last run has it as `layout`. #}
{% macro scd_layout(spec) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set settings, key, scope = spec.settings, [], [] %}
  {% for texts, names in [(spec.unique_key, key), (settings.delete_scope if settings.extract_time else [], scope)] %}
    {% for text in texts %}
      {% do names.append(text | string | trim) %}
    {% endfor %}
  {% endfor %}
  {{ return({
    'source': 'extracts' if settings.extract_time else 'log', 'key': key, 'scope': scope,
    'time': none if settings.extract_time else scd.scd_log_time(spec, spec.updated_at),
  }) }}
{% endmacro %}


{# How a change log is put in order, if by this column or expression. #}
{% macro scd_log_time(spec, updated_at) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set zone, digits = spec.settings.updated_at_timezone or 'UTC', spec.settings.updated_at_precision %}
  {{ return((scd.scd_plain_name(updated_at) ~ '|' ~ zone ~ '|' ~ (6 if digits is none else digits)) | lower) }}
{% endmacro %}


{# The ways to write the present order of a change log: as it is, and as it was before a rename. #}
{% macro scd_same_log_times(spec) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set times = [scd.scd_log_time(spec, spec.updated_at)] %}
  {% for old, new in spec.settings.renamed.items() if scd.scd_plain_name(new) == scd.scd_plain_name(spec.updated_at) %}
    {% do times.append(scd.scd_log_time(spec, old)) %}
  {% endfor %}
  {{ return(times) }}
{% endmacro %}


{% macro scd_layout_literal(layout) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {{ return(scd.scd_literal(tojson(layout, sort_keys=true))[1:]) }}
{% endmacro %}
