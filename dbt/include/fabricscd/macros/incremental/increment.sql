{# Settings are checked before anything runs. #}
{% macro fabricscd_check_incremental_settings() %}
  {% set name = fabricscd_strategy_name() %}
  {% do adapter.get_incremental_strategy_macro(context, name) %}
  {% set deletes = [] %}
  {% for setting in ['delete_condition', 'delete_not_matched_by_source'] if config.get(setting) %}
    {% do deletes.append(setting) %}
  {% endfor %}
  {% if deletes | length > 1 %}
    {% do exceptions.raise_compiler_error('Set `delete_condition` or `delete_not_matched_by_source`, not both.') %}
  {% elif deletes and (name not in ('merge', 'default') or not config.get('unique_key')) %}
    {% do exceptions.raise_compiler_error(
      '`' ~ deletes[0] ~ '` needs `incremental_strategy: merge` and a `unique_key`.'
    ) %}
  {% elif deletes == ['delete_not_matched_by_source']
      and 'dbt_internal_source' in dbt.scd_as_list(fabricscd_predicates()) | join | lower %}
    {% do exceptions.raise_compiler_error(
      'With `delete_not_matched_by_source`, `incremental_predicates` say which stored rows may be deleted, '
      ~ 'so they can name DBT_INTERNAL_DEST but not DBT_INTERNAL_SOURCE.'
    ) %}
  {% endif %}
{% endmacro %}


{% macro fabricscd_strategy_name() %}
  {{ return(config.get('incremental_strategy') or 'default') }}
{% endmacro %}


{% macro fabricscd_predicates() %}
  {{ return(config.get('predicates') or config.get('incremental_predicates')) }}
{% endmacro %}


{% macro fabricscd_build_incremental(run) %}
  {% if not run.existing or not run.existing.is_table or should_full_refresh() %}
    {{ return(fabricscd_build_table(run)) }}
  {% endif %}
  {% set relation, staging = run.relation, fabricscd_staging_table(run) %}
  {% do fabricscd_send(relation, get_create_table_as_sql(true, staging, sql), 'stage') %}
  {% set stored, staged = fabricscd_columns_of([relation, staging]) %}
  {% do fabricscd_spare_history(relation, stored, staged) %}
  {% if fabricscd_strategy_name() in ('default', 'merge', 'delete+insert', 'microbatch') %}
    {% for key in dbt.scd_as_list(config.get('unique_key')) %}
      {% do dbt.scd_column_or_expression('unique_key', key, staged) %}
    {% endfor %}
  {% endif %}

  {% set fitted = fabricscd_reconcile_columns(run, staging, stored, staged) %}
  {% set change = adapter.get_incremental_strategy_macro(context, fabricscd_strategy_name())({
    'target_relation': relation,
    'temp_relation': fitted.staging,
    'unique_key': config.get('unique_key'),
    'dest_columns': fitted.columns,
    'incremental_predicates': fabricscd_predicates(),
    'staged_rows': load_result('stage').response.rows_affected,
    'plain_times': fitted.kept | selectattr('dtype', 'in', ('date', 'datetime2')) | map(attribute='name') | list,
  }) %}
  {% do fabricscd_publish(run, [change], spent=fitted.staging) %}
  {% if fitted.notes %}
    {% set response = load_result('main').response %}
    {% set message = ([response | string] + fitted.notes) | join('; ') %}
    {% do store_result('main', adapter.node_response(message, response.code, response.rows_affected)) %}
  {% endif %}
{% endmacro %}
