{#
  The history behind a `ref`. `rows` is what to read it from, and may carry an alias of dbt's.
  With `any_table`, what is not a snapshot may be a view, and needs only a key, a start and an end.
#}
{% macro scd_history(relation, needs_columns=false, any_table=false) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set spec = scd.scd_spec_at(relation) %}
  {% set spec, columns = dict(spec, any_table=any_table and not spec.is_snapshot), spec.node.config.get('columns') %}
  {% set original = not columns and scd.scd_original_of(relation) %}
  {% set probe = original and dict(scd.scd_probe(dict(spec, **scd.scd_relation_names(original))), exists=false) %}
  {% set history = scd.scd_history_of(spec, columns or [], probe) %}
  {% if needs_columns and not history.data and not spec.node.get('unique_id') %}
    {% do scd.scd_refuse(
      'This macro needs the columns of `' ~ spec.name ~ '`. List them as `columns` in the var `scd_snapshots`.'
    ) %}
  {% endif %}
  {{ return(dict(history, rows=relation | string)) }}
{% endmacro %}


{# The spec behind a `ref`, with its `node`, at the place to which dbt has resolved it. #}
{% macro scd_spec_at(relation) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% if relation is string or not relation.identifier %}
    {% do scd.scd_refuse("Expected a snapshot as `ref('name')`, not `" ~ relation ~ '`.') %}
  {% endif %}
  {% set node = scd.scd_history_node(relation) %}
  {% set names = scd.scd_table_names(
    relation.database or target.database, relation.schema or target.schema, relation.identifier
  ) %}
  {{ return(dict(scd.scd_spec(node), node=node, is_snapshot=node.get('resource_type') == 'snapshot', **names)) }}
{% endmacro %}


{# The node whose config describes the table. A source has no such config, and the var outranks it in a unit test. #}
{% macro scd_history_node(relation) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set name, original = relation.identifier.split('__dbt__cte__')[-1], scd.scd_original_of(relation) %}
  {% set described, place = scd.scd_described_node(name), original or relation %}
  {% set node = original and described or scd.scd_node_at(place, scd.scd_history_nodes()) or described
    or scd.scd_dimension_node(scd.scd_node_at(place, scd.scd_graph().get('nodes', {}).values())) %}
  {{ return(node or scd.scd_refuse(
    '`' ~ name ~ '` is not a snapshot or an `scd_dimension` that dbt shows here. For another table, or in a unit test '
    ~ 'under the package, give its snapshot config in a var: `scd_snapshots: {' ~ name ~ ': {unique_key: id}}`.'
  )) }}
{% endmacro %}


{# The project's `graph`. dbt hides it from a unit test, and only the adapter can show it there. #}
{% macro scd_graph() %}
  {% set is_hidden = adapter.type() == 'fabricscd' and not graph.get('nodes') %}
  {{ return(adapter.project_manifest().flat_graph or {} if is_hidden else graph) }}
{% endmacro %}


{# In a unit test, the table for which a fixture stands: the one from which dbt takes its columns. Else none. #}
{% macro scd_original_of(relation) %}
  {% set nodes = builtins.ref.manifest.nodes.values() if model and model.get('resource_type') == 'unit_test' else [] %}
  {% for node in nodes if '__dbt__cte__' ~ node.alias == relation.identifier %}
    {% set own, deferred = api.Relation.create(node.database, node.schema, node.alias), node.defer_relation %}
    {{ return(own if not deferred or load_cached_relation(own)
      else api.Relation.create(deferred.database, deferred.schema, deferred.alias)) }}
  {% endfor %}
  {{ return(none) }}
{% endmacro %}


{% macro scd_node_at(relation, nodes) %}
  {% set wanted = (relation.database, relation.schema, relation.identifier) %}
  {% for node in nodes %}
    {% for place in [node, node.get('defer_relation')] if place %}
      {% if (place.database, place.schema, place.alias) == wanted %}
        {{ return(node) }}
      {% endif %}
    {% endfor %}
  {% endfor %}
  {{ return(none) }}
{% endmacro %}


{# A stand-in node from the var `scd_snapshots`, or none. #}
{% macro scd_described_node(name) %}
  {% set given = var('scd_snapshots', {}).get(name) %}
  {% set is_described = given is mapping and given.get('unique_key') %}
  {{ return({'name': name, 'database': '', 'schema': '', 'config': given} if is_described else none) }}
{% endmacro %}


{# A model that calls `scd_dimension` on one history, with that history's config. None for any other node. #}
{% macro scd_dimension_node(node) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set calls = modules.re.findall('\\bscd_dimension\\(([^)]*)', node.get('raw_code', '')) if node else [] %}
  {% set parents, snapshots = node.depends_on.nodes | unique | list if calls else [], [] %}
  {% for id in parents %}
    {% set parent = scd.scd_graph().nodes.get(id) or scd.scd_graph().sources.get(id) or {} %}
    {% set is_named = parent and modules.re.search('["\']' ~ modules.re.escape(parent.name) ~ '["\']', calls | join) %}
    {% if parent and (is_named or parents | length == 1) %}
      {% set described = parent if parent.resource_type == 'snapshot'
        else scd.scd_described_node(parent.get('alias') or parent.get('identifier')) %}
      {% do snapshots.append(described) %}
    {% endif %}
  {% endfor %}
  {# A dimension holds no delete markers. #}
  {{ return(dict(
    snapshots[0], name=node.name, resource_type='model',
    unique_id=node.unique_id if node.config.materialized != 'ephemeral' else none,
    config=dict(snapshots[0].config, hard_deletes='invalidate', invalidate_hard_deletes=none, contract=none),
  ) if snapshots | length == 1 and snapshots[0] else none) }}
{% endmacro %}


{% macro scd_history_nodes() %}
  {% set nodes, every = [], (dbt if dbt.scd_quote else fabricscd).scd_graph().get('nodes', {}) %}
  {% for id in every if id.startswith('snapshot.') %}
    {% do nodes.append(every[id]) %}
  {% endfor %}
  {{ return(nodes) }}
{% endmacro %}
