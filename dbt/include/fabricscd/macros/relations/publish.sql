{#
  Builds a model and makes it visible all at once.

    prepare  statements that touch nothing in use. They run before the transaction, because DDL
             inside one blocks every other session's catalog reads until it ends.
    change   statements that take effect together or not at all.
    discard  statements that remove what `prepare` made, after a failure.

  It takes one round trip, unless grants or hooks have to join the transaction.
#}
{% macro fabricscd_publish(relation, change, prepare='', discard='') %}
  {% if config.get('grants') or post_hooks | selectattr('transaction') | list %}
    {% if prepare %}
      {% call statement('main', auto_begin=false) -%}
        {{ fabricscd_guarded_sql(relation, prepare, discard) }}
      {%- endcall %}
    {% endif %}
    {% call statement('publish' if prepare else 'main') -%}
      {{ fabricscd_guarded_sql(relation, change, discard) }}
    {%- endcall %}
  {% else %}
    {% set statements -%}
{{ fabricscd_terminated(prepare) }}
if @@trancount = 0 begin transaction;
{{ fabricscd_terminated(change) }}
commit transaction;
    {%- endset %}
    {% call statement('main', auto_begin=false) -%}
      {{ fabricscd_guarded_sql(relation, statements, discard) }}
    {%- endcall %}
  {% endif %}
{% endmacro %}


{# T-SQL carries on after most errors. In this batch, nothing runs after a failed statement. #}
{% macro fabricscd_guarded_sql(relation, statements, discard='') -%}
{{ fabricscd_use(relation.database) }}
begin try
{{ fabricscd_terminated(statements) }}
end try
begin catch
  if @@trancount > 0 rollback transaction;
  {{ discard }}
  throw;
end catch
{%- endmacro %}


{# `sql` with a final semicolon, on a line of its own in case a comment comes before it. #}
{% macro fabricscd_terminated(sql) %}
  {% set sql = (sql or '') | trim %}
  {% set done = not sql or (sql.endswith(';') and '--' not in sql.rpartition('\n')[2]) %}
  {{ return(sql if done else sql ~ '\n;') }}
{% endmacro %}


{# What follows the build in every materialization. `replaced` is false if old grants still stand. #}
{% macro fabricscd_finish(relation, replaced) %}
  {{ run_hooks(post_hooks, inside_transaction=true) }}
  {% if not replaced %}
    {# Old grants are read from the catalog, which is not done inside a transaction. #}
    {% do adapter.commit() %}
  {% endif %}
  {% do apply_grants(relation, config.get('grants'), should_revoke=not replaced) %}
  {% do persist_docs(relation, model) %}
  {% do adapter.commit() %}
  {{ run_hooks(post_hooks, inside_transaction=false) }}
  {{ return({'relations': [relation]}) }}
{% endmacro %}


{# What precedes the build. Returns the relation as it stands after the hooks, if there is one. #}
{% macro fabricscd_start() %}
  {% for name, reason in {
    'statistics': 'Fabric keeps statistics by itself, and a post-hook can create more',
    'auto_provision_aad_principals': 'create the user or role before granting to it',
  }.items() if config.get(name) %}
    {% do exceptions.warn('`' ~ name ~ '` has no effect on ' ~ this ~ ': ' ~ reason ~ '.') %}
  {% endfor %}
  {{ run_hooks(pre_hooks, inside_transaction=false) }}
  {{ run_hooks(pre_hooks, inside_transaction=true) }}
  {{ return(load_cached_relation(this)) }}
{% endmacro %}
