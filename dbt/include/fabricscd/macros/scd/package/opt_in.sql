{# dbt silently ignores a package's snapshot materialization, so a project has to opt in with its
   own. This start-of-run hook stops a command that would write snapshots without the engine.
   `dbt clone` runs no hook, so its opt-in is asked for here too.
   It raises while it is rendered, because dbt carries on after a hook whose SQL fails. #}
{% macro scd_require_opt_in() %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% do scd.scd_require_dbt_1() %}
  {% if not execute or adapter.type() == 'fabricscd' or var('fabricscd_require_opt_in', true) in [false, 'false'] %}
    {{ return('') }}
  {% endif %}
  {% set snapshots = scd.scd_selected_snapshots() %}
  {% if flags.WHICH == 'compile' %}
    {% do scd.scd_check_selected_snapshots() %}
  {% elif flags.WHICH in ['snapshot', 'build'] and snapshots %}
    {% if not scd.scd_opted_in('snapshot', 'scd_snapshot') %}
      {% do scd.scd_refuse_missing_opt_in(
        'dbt would run ' ~ snapshots[0] ~ (' and ' ~ (snapshots | length - 1) ~ ' more' if snapshots[1:] else '')
        ~ ' without it'
      ) %}
    {% elif not scd.scd_opted_in('clone', 'scd_guard_clone') %}
      {% do scd.scd_refuse_missing_opt_in('`dbt clone --full-refresh` would replace a history without its guard') %}
    {% endif %}
  {% endif %}
  {{ return('') }}
{% endmacro %}


{% macro scd_selected_snapshots() %}
  {% set names = [] %}
  {% for id in selected_resources | sort if id.startswith('snapshot.') %}
    {% do names.append(graph.nodes[id].name) %}
  {% endfor %}
  {{ return(names) }}
{% endmacro %}


{# Only the project's materialization for this very adapter outranks the adapter's own. #}
{% macro scd_opted_in(materialization, macro_name) %}
  {% set own = context.get(project_name, {}).get('materialization_' ~ materialization ~ '_' ~ adapter.type()) %}
  {{ return(own is not none and macro_name in own.macro.macro_sql) }}
{% endmacro %}


{% macro scd_refuse_missing_opt_in(harm) %}
  {% set open, close, host = '{' ~ '%', '%' ~ '}', adapter.type() %}
  {% set remedy = [
    "Put this in macros/snapshot.sql, in place of any snapshot and clone materializations:",
    "",
    "    " ~ open ~ " materialization snapshot, adapter='" ~ host ~ "' " ~ close,
    "      {{ return(fabricscd.scd_snapshot()) }}",
    "    " ~ open ~ " endmaterialization " ~ close,
    "",
    "    " ~ open ~ " materialization clone, adapter='" ~ host ~ "' " ~ close,
    "      " ~ open ~ " do fabricscd.scd_guard_clone() " ~ close,
    "      {{ return((dbt.materialization_clone_" ~ host ~ " or dbt.materialization_clone_default)()) }}",
    "    " ~ open ~ " endmaterialization " ~ close,
  ] if host in ['fabric', 'sqlserver'] else [
    "The package writes T-SQL, so it needs a profile of type fabric, sqlserver or fabricscd.",
  ] %}
  {% do exceptions.raise_compiler_error((
    ["The fabricscd package is installed, but " ~ harm ~ ". No snapshot has run."] + remedy
    + ["", "To keep dbt's own snapshots on purpose, set the var fabricscd_require_opt_in to false."]
  ) | join('\n')) %}
{% endmacro %}
