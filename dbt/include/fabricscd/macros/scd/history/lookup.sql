{#
  The history behind a `ref`. `rows` is what to read it from, and may carry an alias of dbt's.
  With `any_table`, what is not a snapshot may be a view, and needs only a key, a start and an end.
#}
{% macro scd_history(relation, needs_columns=false, any_table=false) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set spec = scd.scd_spec_at(relation) %}
  {% set node = spec.node %}
  {% set history = scd.scd_history_of(
    dict(spec, any_table=any_table and not spec.is_snapshot), node.config.get('columns') or []
  ) %}
  {% if needs_columns and not history.data and not node.get('unique_id') %}
    {% do scd.scd_refuse(
      'This macro needs the columns of `' ~ node.name ~ '`. List them as `columns` in the var `scd_snapshots`.'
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


{# The node whose config describes the table. A unit test has no `graph`, and a source no such config. #}
{% macro scd_history_node(relation) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set name = relation.identifier.split('__dbt__cte__')[-1] %}
  {% set node = scd.scd_node_at(relation, scd.scd_history_nodes()) or scd.scd_described_node(name)
    or scd.scd_dimension_node(scd.scd_node_at(relation, graph.get('nodes', {}).values())) %}
  {{ return(node or scd.scd_refuse(
    '`' ~ name ~ '` is not a snapshot or an `scd_dimension` that dbt shows here. In a unit test, or for another '
    ~ 'table, give its snapshot config in a var: `scd_snapshots: {' ~ name ~ ': {unique_key: id}}`.'
  )) }}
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
    {% set parent = graph.nodes.get(id) or graph.sources.get(id) or {} %}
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
  {% set nodes = [] %}
  {% for id in graph.get('nodes', {}) if id.startswith('snapshot.') %}
    {% do nodes.append(graph.nodes[id]) %}
  {% endfor %}
  {{ return(nodes) }}
{% endmacro %}
