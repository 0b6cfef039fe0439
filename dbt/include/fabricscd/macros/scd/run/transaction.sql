{# The transaction that the write shares with hooks, grants and docs, where the snapshot has any. #}

{% macro scd_start_transaction(run) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set has_extras = [config.get('grants'), config.get('persist_docs'), config.get('indexes')] | select | list %}
  {% do run.update({
    'shares': (has_extras or (pre_hooks + post_hooks) | selectattr('transaction') | list) != [],
    'repeatable': pre_hooks | rejectattr('transaction') | list == [],
    'begun': false, 'creating': false, 'staged': [], 'has_hooks': false, 'own_run': none, 'recorded': [],
  }) %}
  {% if scd.scd_wants_journal(run.spec) and pre_hooks | selectattr('transaction') | list %}
    {% do scd.scd_check_combinations(run.spec) %}
    {% set setback = scd.scd_catch_up_around_hooks(run) %}
    {% do scd.scd_refuse_conflict(setback.row) if setback %}
    {% do run.update({'has_hooks': true}) %}
  {% endif %}
  {% do scd.scd_run_hooks_inside(run, pre_hooks) %}
{% endmacro %}


{# After a setback, which rolled the pre-hooks back. #}
{% macro scd_restart_transaction(run) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% if run.hook_committed %}
    {% do scd.scd_refuse(
      'The run must start again, but a pre-hook has committed, and would take effect twice. '
      ~ 'Set `transaction: false` on that hook. Nothing was written to the snapshot.'
    ) %}
  {% endif %}
  {% do adapter.commit() if adapter.type() == 'fabricscd' %}
  {% do scd.scd_start_transaction(run) %}
{% endmacro %}


{# A transaction that the probe finds open is the run's to commit. #}
{% macro scd_join_transaction(run, probe) %}
  {% if run.begun and not probe.in_transaction %}
    {% do adapter.execute((dbt if dbt.scd_quote else fabricscd).scd_require_transaction_sql(), auto_begin=true) %}
  {% endif %}
  {% do run.update({'shares': run.shares or probe.in_transaction}) %}
{% endmacro %}


{#
  dbt-fabric before 1.12 opens no transaction, and may send a failed statement again, whether the server ran it or
  rolled back. So there each hook first checks that the transaction lives, and creates a marker that cannot be
  created twice.
#}
{% macro scd_run_hooks_inside(run, hooks) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set hooks = hooks | selectattr('transaction') | list %}
  {% if adapter.type() == 'fabricscd' %}
    {{ return(adapter.run_hooks_in_transaction(run, run_hooks, hooks) if hooks else none) }}
  {% endif %}
  {% for hook in hooks %}
    {% do scd.scd_begin(run) %}
    {% set sql = render(hook.get('sql')) | trim %}
    {% if sql %}
      {% set words = 'select|with|insert|update|delete|merge|truncate|drop|grant|revoke|if|begin|declare|set|use' %}
      {% set may_follow = modules.re.match(
        '[\\s;(]*(' ~ words ~ '|exec|execute|(create|alter)\\s+table)\\b', scd.scd_mask_sql(sql)
      ) %}
      {% set marker = '#scd__hook_sent_' ~ local_md5(invocation_id ~ model.unique_id ~ run.log | length) %}
      {% do scd.scd_send(run.log, 'hook', [
        scd.scd_require_transaction_sql(), 'create table ' ~ marker ~ ' (sent int);',
        sql if may_follow else scd.scd_exec_sql(sql),
      ] | join('\n'), true) %}
    {% endif %}
  {% endfor %}
{% endmacro %}


{% macro scd_begin(run) %}
  {% if not run.begun and adapter.type() != 'fabricscd' %}
    {% do adapter.execute('if @@trancount = 0 begin transaction;', auto_begin=true) %}
    {% do run.update({'begun': true}) %}
  {% endif %}
{% endmacro %}


{# Grants, docs and post-hooks, then the commit. Returns a setback if that meets a conflict. #}
{% macro scd_finish_transaction(run, probe) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set relation, existed = this.incorporate(type='table'), probe.exists %}
  {% do scd.scd_begin(run) %}
  {% do apply_grants(relation, config.get('grants'), should_revoke=should_revoke(existed, full_refresh_mode=false)) %}
  {% do persist_docs(relation, model) %}
  {% if not existed and config.get('indexes') %}
    {% do create_indexes(relation) %}
  {% endif %}
  {% do scd.scd_run_hooks_inside(run, post_hooks) %}
  {% set has_hooks = scd.scd_wants_journal(run.spec) and post_hooks | selectattr('transaction') | list %}
  {% set setback = has_hooks and scd.scd_catch_up_around_hooks(run, probe) %}
  {% if setback %}
    {{ return(setback) }}
  {% endif %}

  {# If the answer to the commit is lost, the hooks may have taken effect. #}
  {% do run.update({'repeatable': false}) %}
  {# Under the adapter, a post-hook may commit. #}
  {% set commit = 'if @@trancount > 0 commit transaction;' if adapter.type() == 'fabricscd'
    else scd.scd_require_transaction_sql() ~ '\ncommit transaction;' %}
  {% set clean_up = scd.scd_drop_tables_sql(run.spec, run.staged | map(attribute='identifier')) %}
  {% set sql = scd.scd_batch_sql(run.spec, [commit, clean_up, 'select null as verdict;'], {}, clean_up) %}
  {% set row = scd.scd_send_batch(run, 'commit', sql) %}
  {% do adapter.transaction_has_ended() if adapter.type() == 'fabricscd' %}
  {% do adapter.commit() %}
  {{ return(row['verdict'] and {'setback': row['verdict'], 'row': row}) }}
{% endmacro %}
