{# dbt replaces `meta.scd` whole at each level of config. Here the levels merge, setting by setting. #}

{# The `values` that a snapshot's levels give, not yet checked, and the names of those that it has `inherited`. #}
{% macro scd_given_settings(node) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set values, is_inherited = {}, {} %}
  {% for level in scd.scd_config_levels(node) if 'scd' in level.meta %}
    {% set given = level.meta.scd %}
    {% if given is none %}
      {% do values.clear() %}
    {% elif given is not mapping %}
      {% do scd.scd_refuse_config('`meta.scd` must be a mapping of settings, not ' ~ given ~ '.') %}
    {% else %}
      {% do values.update(given) %}
      {% do is_inherited.update(given.fromkeys(given, level.is_shared)) %}
    {% endif %}
  {% endfor %}
  {% set inherited = [] %}
  {% for name, value in values.items() if is_inherited[name] and value is not none %}
    {% do inherited.append(name) %}
  {% endfor %}
  {{ return({'values': values, 'inherited': inherited}) }}
{% endmacro %}


{# Each level's `meta`, from the weakest to the strongest, and whether it `is_shared` with other snapshots. #}
{% macro scd_config_levels(node) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set merged = node.config.get('meta') or {} %}
  {% if not node.get('fqn') %}
    {{ return([{'meta': merged, 'is_shared': false}]) }}
  {% endif %}
  {% set root = adapter.config %}
  {% set home = root.load_dependencies()[node.package_name] %}
  {% set below = scd.scd_project_levels(home.snapshots, node.fqn) %}
  {% set above = [] if node.package_name == root.project_name else scd.scd_project_levels(root.snapshots, node.fqn) %}
  {% set called = node.get('config_call_dict', {}).get('meta') or {} %}

  {# Where no other level hides it, what dbt has merged is what the snapshot's YAML says. #}
  {% set from_project = below | map(attribute='meta') | selectattr('scd', 'defined') | list %}
  {% if 'scd' in called or above | map(attribute='meta') | selectattr('scd', 'defined') | list %}
    {% set described = scd.scd_meta_in_yaml(node) %}
  {% else %}
    {% set described = {} if from_project and from_project[-1].scd == merged.get('scd') else merged %}
  {% endif %}
  {{ return(below + [{'meta': described, 'is_shared': false}, {'meta': called, 'is_shared': false}] + above) }}
{% endmacro %}


{# The levels under `snapshots:` in a dbt_project.yml that lead to the node `fqn`. #}
{% macro scd_project_levels(config, fqn) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% if config is not mapping %}
    {{ return([]) }}
  {% elif config.get('meta') is mapping and 'scd' in config.meta and fqn[:1] != ['meta'] %}
    {% do scd.scd_refuse_config('dbt takes `meta:` in dbt_project.yml for a folder, and ignores it. Write `+meta:`.') %}
  {% endif %}
  {% set level = {'meta': config.get('+meta') or {}, 'is_shared': fqn | length > 0} %}
  {{ return([level] + (scd.scd_project_levels(config.get(fqn[0]), fqn[1:]) if fqn else [])) }}
{% endmacro %}


{# The `meta` in the snapshot's YAML, as far as it holds settings. dbt keeps that only in the file's own text. #}
{% macro scd_meta_in_yaml(node) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set file = node.patch_path and scd.scd_project_files()[node.patch_path].dict_from_yaml or {} %}
  {% for entry in file.get('snapshots', []) if entry.name == node.fqn[-1] %}
    {% set meta = (entry.get('config') or {}).get('meta') or entry.get('meta') or {} %}
    {{ return({'scd': scd.scd_rendered(meta.scd)} if 'scd' in meta else {}) }}
  {% endfor %}
  {{ return({}) }}
{% endmacro %}


{# A unit test's own manifest has none. #}
{% macro scd_project_files() %}
  {{ return((adapter.project_manifest() if adapter.type() == 'fabricscd' else builtins.ref.manifest).files or {}) }}
{% endmacro %}


{# A value from YAML, with the Jinja in its texts rendered. #}
{% macro scd_rendered(value) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% if value is mapping %}
    {{ return(dict(zip(value.keys(), scd.scd_rendered(value.values() | list)))) }}
  {% elif value is string or value is not iterable %}
    {{ return(render(value) if value is string else value) }}
  {% endif %}
  {% set items = [] %}
  {% for item in value %}
    {% do items.append(scd.scd_rendered(item)) %}
  {% endfor %}
  {{ return(items) }}
{% endmacro %}
