{# The snapshot materialization, for the adapter and for the package. #}
{% macro scd_snapshot() %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% do scd.scd_require_dbt_1() %}
  {% set run = scd.scd_new_run(scd.scd_spec(model), model.compiled_code) %}
  {% set relations = {'relations': [this.incorporate(type='table')]} %}
  {% set is_partial = invocation_args_dict.get('empty') or invocation_args_dict.get('sample') %}
  {% do scd.scd_warn_about_is_incremental() %}
  {% if run.is_dry %}
    {{ return(scd.scd_dry_run(run)) }}
  {% endif %}

  {% set probe = scd.scd_probe(run.spec) if is_partial else none %}
  {% if probe and probe.exists %}
    {# A part of the source says nothing about the rest. One that the hooks create cannot even be checked. #}
    {% do scd.scd_plan_run(run, probe) if not pre_hooks %}
    {% do scd.scd_report({'summary': none, 'alterations': []}, 'history left as it is under --empty or --sample') %}
    {{ return(relations) }}
  {% endif %}

  {% do run_hooks(pre_hooks, inside_transaction=false) if pre_hooks %}
  {% set is_adapter = adapter.type() == 'fabricscd' %}
  {% do scd.scd_report(adapter.run_with_retries(scd.scd_tidy_attempt, run) if is_adapter else scd.scd_attempt(run)) %}
  {% do run_hooks(post_hooks, inside_transaction=false) if post_hooks %}
  {{ return(relations) }}
{% endmacro %}
