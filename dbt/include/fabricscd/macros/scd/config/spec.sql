{# What a snapshot's config says, before the warehouse is asked. `node` is `model` or a node of `graph`. #}
{% macro scd_spec(node) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set given, contract = node.config, node.config.get('contract') or {} %}
  {% set spec = {
    'name': node.name,
    'strategy': given.get('strategy'),
    'unique_key': scd.scd_as_list(given.get('unique_key')),
    'updated_at': given.get('updated_at'),
    'check_cols': given.get('check_cols'),
    'row_changed': none,
    'hard_deletes': adapter.get_hard_deletes_behavior(given),
    'sentinel': given.get('dbt_valid_to_current'),
    'cluster_by': scd.scd_as_list(given.get('cluster_by')),
    'meta_names': scd.scd_meta_names(given.get('snapshot_meta_column_names') or {}),
    'settings': scd.scd_settings(node),
    'query_tag': given.get('query_tag'),
    'header': scd.scd_header_sql(given.get('sql_header')),
    'contract': dict(contract, columns=node.columns) if contract.get('enforced') else none,
  } %}
  {% do spec.update(scd.scd_table_names(node.database, node.schema, node.get('alias') or node.name)) %}
  {{ return(scd.scd_without_unmet_settings(dict(spec, given_settings=spec.settings))) }}
{% endmacro %}


{# `sql_header` as statements that another may follow. #}
{% macro scd_header_sql(header) %}
  {% set code = header and (dbt if dbt.scd_quote else fabricscd).scd_mask_sql(header) | trim %}
  {{ return('' if not code else header ~ ('\n' if code.endswith(';') else '\n;\n')) }}
{% endmacro %}


{# Adapters differ in how well they escape names, so the engine renders its own. #}
{% macro scd_table_names(database, schema, identifier) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% do scd.scd_check_name_length(identifier) %}
  {% set local = scd.scd_quote(schema) ~ '.' ~ scd.scd_quote(identifier) %}
  {{ return({
    'database': database, 'schema': schema, 'identifier': identifier,
    'local': local, 'table': scd.scd_quote(database) ~ '.' ~ local, 'label': schema ~ '.' ~ identifier,
  }) }}
{% endmacro %}


{% macro scd_relation_names(relation) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {{ return(scd.scd_table_names(relation.database, relation.schema, relation.identifier)) }}
{% endmacro %}


{% macro scd_meta_names(renamed) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set names = {} %}
  {% for role in ('scd_id', 'updated_at', 'valid_from', 'valid_to', 'is_deleted') %}
    {% set name = renamed.get('dbt_' ~ role) %}
    {% if name %}
      {% set name = scd.scd_unquote_name(name | trim) %}
      {% do scd.scd_check_name_length(name) %}
    {% endif %}
    {% do names.update({role: name or 'dbt_' ~ role}) %}
  {% endfor %}
  {% if names.values() | unique | list | length < 5 %}
    {% do scd.scd_refuse_config('`snapshot_meta_column_names` gives two columns the same name. Give each its own.') %}
  {% endif %}
  {{ return(names) }}
{% endmacro %}


{% macro scd_check_name_length(name) %}
  {% if name | length > 128 %}
    {% set scd = dbt if dbt.scd_quote else fabricscd %}
    {% do scd.scd_refuse_config('The name `' ~ name ~ '` is longer than 128 characters. Shorten it.') %}
  {% endif %}
{% endmacro %}


{# dbt's two strategies are built in. Any other macro says what the key, the time and a change are. #}
{% macro scd_with_strategy(spec, exists) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set macro_name = 'snapshot_' ~ spec.strategy ~ '_strategy' %}
  {% if spec.strategy in ('timestamp', 'check')
      and not context.get(project_name, {}).get(macro_name)
      and not context.get(model.package_name, {}).get(macro_name) %}
    {{ return(spec) }}
  {% endif %}

  {% set custom = strategy_dispatch(spec.strategy)(model, 'snapshotted_data', 'source_data', model.config, exists) %}
  {% if spec.meta_names.scd_id | lower in custom.row_changed | lower %}
    {% do scd.scd_refuse_config(
      'The strategy `' ~ spec.strategy ~ '` detects changes through `' ~ spec.meta_names.scd_id ~ '`, which here is '
      ~ 'always a hash of the key and the start. Select the hash as a column of its own, and compare that.'
    ) %}
  {% endif %}
  {% set updated_at = custom.get('updated_at', '') | trim %}
  {{ return(scd.scd_without_unmet_settings(dict(
    spec, settings=spec.given_settings,
    strategy='custom', unique_key=scd.scd_as_list(custom.unique_key), row_changed=custom.row_changed,
    updated_at=none if updated_at == snapshot_get_time() | trim else updated_at,
    hard_deletes=custom.get('hard_deletes')
      or ('invalidate' if custom.get('invalidate_hard_deletes') else spec.hard_deletes),
  ))) }}
{% endmacro %}
