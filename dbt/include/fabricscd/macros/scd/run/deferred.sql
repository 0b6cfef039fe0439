{# A dry run under `--defer --state` is a pull request's plan: it compares with production's history. #}

{% macro scd_dry_run(run) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set is_deferred = invocation_args_dict.get('defer') %}
  {% set spec = dict(run.spec, work=run.spec, **scd.scd_production_names(run.spec)) if is_deferred else run.spec %}
  {% set exists = scd.scd_probe(spec).exists %}
  {% set warning = is_deferred and scd.scd_fresh_start_warning(spec, exists) %}
  {% do scd.scd_warn(warning) if warning %}
  {% set outcome = scd.scd_attempt(dict(run, spec=spec, notes=[warning] if warning else [])) %}
  {% set against = ' against ' ~ spec.database ~ '.' ~ spec.label if is_deferred and exists else '' %}
  {% do scd.scd_report(outcome, 'dry run' ~ against ~ ', nothing written: ') %}
  {{ return({'relations': [this.incorporate(type='table')] if exists and not is_deferred else []}) }}
{% endmacro %}


{#
  Where production has the snapshot. One that is new to it would go where its neighbours are, and may find a table
  there, as after a rename that keeps the `alias`.
#}
{% macro scd_production_names(spec) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set known = model.get('defer_relation') %}
  {% if known %}
    {{ return(scd.scd_table_names(known.database, known.schema, known.alias)) }}
  {% endif %}
  {% for node in scd.scd_history_nodes() + graph.nodes.values() | list
      if node.get('defer_relation') and (node.database, node.schema) == (spec.database, spec.schema)
      and scd.scd_placing_config(node, false) == scd.scd_placing_config(model, false) %}
    {{ return(scd.scd_table_names(node.defer_relation.database, node.defer_relation.schema, spec.identifier)) }}
  {% endfor %}
  {{ return({}) }}
{% endmacro %}


{% macro scd_fresh_start_warning(spec, exists) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set known = model.get('defer_relation') %}
  {% if not exists %}
    {{ return(
      'production has no table for it, so it would start an empty history. If it was renamed, '
      ~ 'keep the old table with `alias`'
    ) }}
  {% endif %}
  {% set before, moved = scd.scd_placing_config(known or model), [] %}
  {% for name, value in scd.scd_placing_config(model).items()
      if value != before[name] and not scd.scd_follows_target(name) %}
    {% do moved.append(name) %}
  {% endfor %}
  {{ return(moved and (
    'the new `' ~ moved | join('` and `') ~ '` would start an empty history, and leave ' ~ spec.label
    ~ ' behind. Move that table first, with its journal, or keep its name'
  )) }}
{% endmacro %}


{# The config that decides where a node's table is. #}
{% macro scd_placing_config(node, with_alias=true) %}
  {% set placing = {'alias': node.config.get('alias') or node.name} if with_alias else {} %}
  {% for name in ('schema', 'database', 'target_schema', 'target_database') %}
    {% do placing.update({name: node.config.get(name)}) %}
  {% endfor %}
  {{ return(placing) }}
{% endmacro %}


{# Whether the snapshot works a config out, as from `target` or a var. That differs between targets with no change. #}
{% macro scd_follows_target(name) %}
  {% set in_yaml = '{' ~ '{' in model.unrendered_config.get(name) | string %}
  {% set call = modules.re.search('\\b' ~ name ~ '\\s*=\\s*([^,)]*)', model.raw_code.split('}' ~ '}')[0]) %}
  {{ return(in_yaml or call and not modules.re.fullmatch('([\'"])[^\'"]*\\1\\s*', call[1])) }}
{% endmacro %}
