{# The macro that writes the strategy's SQL. Settings are checked before anything runs. #}
{% macro fabricscd_incremental_strategy() %}
  {% set name = config.get('incremental_strategy') or 'default' %}
  {% set deletes = [] %}
  {% for setting in ['delete_condition', 'delete_not_matched_by_source'] if config.get(setting) %}
    {% do deletes.append(setting) %}
  {% endfor %}
  {% if deletes | length > 1 %}
    {% do exceptions.raise_compiler_error('Set either `delete_condition` or `delete_not_matched_by_source`, not both.') %}
  {% elif deletes and (name not in ('merge', 'default') or not config.get('unique_key')) %}
    {% do exceptions.raise_compiler_error('`' ~ deletes[0] ~ '` needs `incremental_strategy: merge` and a `unique_key`.') %}
  {% endif %}
  {{ return(adapter.get_incremental_strategy_macro(context, name)) }}
{% endmacro %}


{% macro fabricscd_add_increment(relation, strategy) %}
  {% set staging = fabricscd_staging_table(relation) %}
  {% set discard = fabricscd_drop_sql(staging) %}
  {% set create = get_create_table_as_sql(true, staging, sql) %}
  {% call statement('stage', auto_begin=false) -%}
    {{ fabricscd_guarded_sql(relation, create, discard) }}
  {%- endcall %}

  {% set change = strategy({
    'target_relation': relation,
    'temp_relation': staging,
    'unique_key': config.get('unique_key'),
    'dest_columns': fabricscd_reconcile_columns(relation, staging),
    'incremental_predicates': config.get('predicates') or config.get('incremental_predicates'),
  }) %}
  {% do fabricscd_publish(relation, fabricscd_terminated(change) ~ '\n' ~ discard, discard=discard) %}
{% endmacro %}


{# Applies `on_schema_change`, and returns the columns to write. #}
{% macro fabricscd_reconcile_columns(relation, staging) %}
  {% set mode = incremental_validate_on_schema_change(config.get('on_schema_change'), default='ignore') %}
  {% set stored, staged = fabricscd_columns_of([relation, staging]) %}
  {% if not fabricscd_has_contract() %}
    {% set stored = fabricscd_widen_text_columns(relation, stored, staged) %}
  {% endif %}
  {% if mode == 'ignore' %}
    {{ return(stored) }}
  {% endif %}

  {% set changes = {
    'source_columns': staged,
    'target_columns': stored,
    'source_not_in_target': diff_columns(staged, stored),
    'target_not_in_source': diff_columns(stored, staged),
    'new_target_types': diff_column_data_types(staged, stored),
  } %}
  {% if changes.source_not_in_target or changes.target_not_in_source or changes.new_target_types %}
    {% if mode == 'fail' %}
      {% do adapter.drop_relation(staging) %}
      {% do exceptions.raise_compiler_error(fabricscd_schema_change_message(changes)) %}
    {% endif %}
    {% do sync_column_schemas(mode, relation, changes) %}
  {% endif %}
  {{ return(staged) }}
{% endmacro %}


{% macro fabricscd_schema_change_message(changes) -%}
The source and target schemas on this incremental model are out of sync!
  New columns: {{ changes.source_not_in_target | map(attribute='name') | join(', ') or 'none' }}
  Missing columns: {{ changes.target_not_in_source | map(attribute='name') | join(', ') or 'none' }}
  Columns of another type: {{ changes.new_target_types | map(attribute='column_name') | join(', ') or 'none' }}
Run with --full-refresh, or set `on_schema_change` to append_new_columns or sync_all_columns.
{%- endmacro %}
