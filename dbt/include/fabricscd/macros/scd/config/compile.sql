{# dbt runs no materialization under `dbt compile`, so the adapter and the package's hook call this at its start. #}
{% macro scd_check_selected_snapshots() %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% do scd.scd_check_var_names() %}
  {% for id in selected_resources | sort if id.startswith('snapshot.') %}
    {% set spec = scd.scd_spec(graph.nodes[id]) %}
    {% do scd.scd_check_combinations(spec) if spec.strategy in ('timestamp', 'check') %}
  {% endfor %}
{% endmacro %}
