{# Settings that would do nothing, or contradict each other. #}

{% macro scd_check_combinations(spec) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% for _, setting, reason in scd.scd_unmet_needs(spec) %}
    {% set inherited = spec.settings.inherited %}
    {% do scd.scd_refuse_config('`' ~ setting ~ '` ' ~ reason ~ '.' ~ (
      ' The snapshot inherits `' ~ inherited | join('`, `') ~ '`; `null` unsets a setting.' if inherited else ''
    )) %}
  {% endfor %}
{% endmacro %}


{#
  The spec, without the inherited settings whose need it does not meet. A change log that lacks `deleted_when` stays
  one, to be refused: read as a full state, it would delete every key that a batch lacks.
#}
{% macro scd_without_unmet_settings(spec) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set settings = spec.settings %}
  {% for _, setting, reason in (scd.scd_unmet_needs(spec) if settings.inherited else [])
      if setting.split(':')[0] in settings.inherited and not reason.startswith('needs `deleted_when`') %}
    {% set name = setting.split(':')[0] %}
    {% set rest = dict(settings, inherited=settings.inherited | reject('eq', name) | list) %}
    {% do rest.update({name: scd.scd_default_settings()[name]}) %}
    {{ return(scd.scd_without_unmet_settings(dict(spec, settings=rest))) }}
  {% endfor %}
  {{ return(dict(spec, settings=dict(settings, overwrite=scd.scd_untracked_names(spec, settings.overwrite)))
    if 'overwrite' in settings.inherited else spec) }}
{% endmacro %}


{% macro scd_untracked_names(spec, names) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set untracked, tracked = [], spec.unique_key + scd.scd_as_list(spec.settings.extract_time)
    + scd.scd_as_list(spec.updated_at if spec.strategy == 'timestamp' else spec.check_cols) %}
  {% for name in names if not scd.scd_names_column(tracked, {'name': scd.scd_unquote_name(name)}) %}
    {% do untracked.append(name) %}
  {% endfor %}
  {{ return(untracked) }}
{% endmacro %}


{# For each need that is not met: true, the setting, and the reason. #}
{% macro scd_unmet_needs(spec) %}
  {% set s = spec.settings %}
  {% set duplicates, is_log = 'on_duplicate_key: ' ~ s.on_duplicate_key, s.on_duplicate_key == 'versions' %}
  {% set ignores, is_custom = spec.hard_deletes == 'ignore', spec.strategy not in ('timestamp', 'check') %}
  {% set needs_deletes = 'needs `hard_deletes: invalidate` or `new_record`, not `ignore`' %}
  {% set needs_built_in = 'needs the timestamp or check strategy, not a custom one' %}
  {% set needs_log = 'needs `on_duplicate_key: versions`' %}
  {{ return([
    [s.updated_at_precision is not none and not spec.updated_at, 'updated_at_precision', 'needs `updated_at`'],
    [s.updated_at_timezone and not spec.updated_at, 'updated_at_timezone', 'needs `updated_at`'],
    [s.on_duplicate_key != 'error' and not spec.updated_at, duplicates, 'needs `updated_at`, to put the rows in order'],
    [s.order_by and s.on_duplicate_key == 'error', 'order_by', 'needs `on_duplicate_key: latest` or `versions`'],
    [s.sequence_by and not is_log, 'sequence_by', needs_log],
    [s.sequence_by and s.order_by, 'sequence_by', 'cannot go with `order_by`. List all the columns in `sequence_by`'],
    [s.carry_forward and not is_log, 'carry_forward', needs_log],
    [s.truncated_when and not is_log, 'truncated_when', needs_log],
    [s.truncated_when and ignores, 'truncated_when', needs_deletes],
    [s.extract_version and not s.extract_time, 'extract_version', 'needs `extract_time`'],
    [s.check_except and (spec.strategy != 'check' or spec.check_cols != 'all'), 'check_except',
      'needs `strategy: check` with `check_cols: all`'],
    [s.deleted_when and ignores, 'deleted_when', needs_deletes],
    [s.delete_scope and ignores, 'delete_scope', needs_deletes],
    [s.delete_scope and s.deleted_when, 'delete_scope',
      'cannot go with `deleted_when`, under which a missing key means nothing'],
    [s.delete_scope and s.truncated_when, 'delete_scope', 'cannot go with `truncated_when`, which ends every key'],
    [s.extract_time and is_log, 'extract_time',
      'cannot go with `on_duplicate_key: versions`: each orders the rows its own way'],
    [s.extract_time and is_custom, 'extract_time', needs_built_in],
    [is_log and is_custom, duplicates, needs_built_in],
    [is_log and not (ignores or s.deleted_when or s.truncated_when), duplicates,
      'needs `deleted_when` to go with `hard_deletes`, since a key that a change log lacks is not deleted. '
      ~ 'Set that, `truncated_when`, or `hard_deletes: ignore`'],
    [s.journal is sameas false and (s.extract_time or is_log), 'journal: false',
      'cannot go with `extract_time` or `on_duplicate_key: versions`, which must remember what was delivered'],
    [s.lookback and spec.strategy != 'timestamp', 'lookback', 'needs `strategy: timestamp`'],
    [s.lookback and (s.extract_time or is_log), 'lookback',
      'cannot go with `extract_time` or `on_duplicate_key: versions`, which take in late data of any age'],
  ] | selectattr(0) | list) }}
{% endmacro %}
