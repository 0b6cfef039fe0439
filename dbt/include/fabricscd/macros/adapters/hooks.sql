{# Replaces dbt's macro, whose bare COMMIT before hooks outside the transaction fails in T-SQL. #}
{% macro run_hooks(hooks, inside_transaction=True) %}
  {% for hook in hooks | selectattr('transaction', 'equalto', inside_transaction) %}
    {% if loop.first and not inside_transaction %}
      {% do adapter.commit() %}
    {% endif %}
    {% set sql = render(hook.get('sql')) | trim %}
    {% if sql %}
      {% call statement(auto_begin=inside_transaction) %}{{ sql }}{% endcall %}
    {% endif %}
  {% endfor %}
{% endmacro %}
