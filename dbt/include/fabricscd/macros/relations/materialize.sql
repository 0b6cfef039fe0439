{#
  What every materialization does around its build.

  `build` is a macro that takes `run`: its `relation`, the `existing` one, the tables that it has
  `staged`, and whether it is still `repeatable`, which the build denies if a second try could
  give another result. After a conflict or a lost connection, such a build starts again.
#}
{% macro fabricscd_materialize(type, build, repeatable=true, hooks=true) %}
  {% for name, reason in {
    'statistics': 'Fabric keeps statistics by itself, and a post-hook can create more',
    'auto_provision_aad_principals': 'create the user or role before granting to it',
  }.items() if config.get(name) %}
    {% do log('`' ~ name ~ '` has no effect on ' ~ this ~ ': ' ~ reason ~ '.', info=true) %}
  {% endfor %}
  {% set run = {
    'relation': this.incorporate(type=type), 'build': build, 'repeatable': true, 'creating': false,
    'pre_hooks': pre_hooks if hooks else [], 'post_hooks': post_hooks if hooks else [],
  } %}
  {% if repeatable and not (run.pre_hooks or run.post_hooks or config.get('sql_header')) %}
    {% do adapter.run_with_retries(fabricscd_attempt, run) %}
  {% else %}
    {% do fabricscd_attempt(run) %}
  {% endif %}
  {{ run_hooks(run.post_hooks, inside_transaction=false) }}
  {{ return({'relations': [run.relation]}) }}
{% endmacro %}


{% macro fabricscd_attempt(run) %}
  {% do run.update({'is_retry': 'staged' in run, 'staged': [], 'spent': none}) %}
  {% do adapter.tidy_up_on_failure(fabricscd_build_and_commit, run) %}
{% endmacro %}


{% macro fabricscd_build_and_commit(run) %}
  {{ run_hooks(run.pre_hooks, inside_transaction=false) }}
  {{ run_hooks(run.pre_hooks, inside_transaction=true) }}
  {% set cached = load_cached_relation(this) %}
  {# The try that lost its connection may have committed. #}
  {% do run.update({'existing': fabricscd_current_relation(this) if run.is_retry else cached}) %}
  {% do run.build(run) %}
  {{ run_hooks(run.post_hooks, inside_transaction=true) }}
  {% if run.existing %}
    {# Old grants are read from the catalog, which is not done inside a transaction. #}
    {% do adapter.commit() %}
  {% endif %}
  {% do apply_grants(run.relation, config.get('grants'), should_revoke=run.existing is not none) %}
  {% do persist_docs(run.relation, model) %}
  {% do adapter.commit() %}
  {% do fabricscd_send(run.spent, fabricscd_discard_sql(run.spent), 'drop_staging') if run.spent %}
  {% if cached and cached.type != run.relation.type %}
    {# dbt's cache keeps an entry's type when the same name is added again. #}
    {% do adapter.cache_dropped(cached) %}
  {% endif %}
{% endmacro %}


{# The table or view of that name as the warehouse has it now, or none. #}
{% macro fabricscd_current_relation(relation) %}
  {% set query = "select type from sys.objects where object_id = " ~ fabricscd_object_id_sql(relation) %}
  {% for row in fabricscd_read_catalog('current_relation', relation.database, query) %}
    {{ return(relation.incorporate(type='table' if row[0] | trim == 'U' else 'view')) }}
  {% endfor %}
  {{ return(none) }}
{% endmacro %}


{# A name beside the model's that no other run uses. The table is dropped if the build fails. #}
{% macro fabricscd_staging_table(run) %}
  {% set staging = make_temp_relation(run.relation, adapter.staging_suffix()).incorporate(type='table') %}
  {% for abandoned in adapter.abandoned_staging_tables(staging) %}
    {% do fabricscd_send(abandoned, fabricscd_drop_sql(abandoned), 'drop_abandoned') %}
    {% do adapter.cache_dropped(abandoned) %}
  {% endfor %}
  {% do run.staged.append(staging) %}
  {{ return(staging) }}
{% endmacro %}
