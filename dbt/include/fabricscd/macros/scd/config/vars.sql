{# The vars that steer a run or an operation. #}

{% macro scd_time_var(name) %}
  {% set given = var(name, '') %}
  {{ return((dbt if dbt.scd_quote else fabricscd).scd_read_time(name, given) if given else none) }}
{% endmacro %}


{# A misspelt value must not pass for false. #}
{% macro scd_flag_var(name) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set given = var(name, false) | string | lower %}
  {% if given not in ('true', 'false', '1', '0') %}
    {% do scd.scd_refuse_config('`' ~ name ~ '` must be true or false, not `' ~ given ~ '`.') %}
  {% endif %}
  {{ return(given in ('true', '1')) }}
{% endmacro %}


{# A misspelt `scd_dry_run` would write for real. A name that is not nearly one of ours is the user's own. #}
{% macro scd_check_var_names() %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set ours = [
    'scd_dry_run', 'scd_clock', 'scd_allow_deletes', 'scd_allow_changes', 'scd_full_scan', 'scd_stage_in_table',
    'scd_former_sentinel', 'scd_accept_updated_at', 'scd_replace_extract',
  ] %}
  {% set words = ['scd_lock', 'scd_block'] %}
  {% set declared = adapter.config.vars.to_dict() %}
  {% set scoped = declared.get(project_name) if declared.get(project_name) is mapping else {} %}
  {% for name in (adapter.config.cli_vars | list + declared | list + scoped | list) | map('string')
      if name not in ours + words and modules.re.match('(?i)[\\W_]*([scd]{2}|s.d|.cd|s.cd|.scd)', name) %}
    {% set near = scd.scd_near_spellings(name) %}
    {% for meant in ours if scd.scd_near_spellings(meant) | select('in', near) | list %}
      {% do scd.scd_refuse_config(
        'The var `' ~ name ~ '` would do nothing. Write `' ~ meant ~ '`, or give a var of your own a name less like it.'
      ) %}
    {% endfor %}
  {% endfor %}
{% endmacro %}


{# A name's letters, whole and with each left out. Two names that are one slip apart have one of these in common. #}
{% macro scd_near_spellings(name) %}
  {% set letters = modules.re.sub('[\\W_]', '', name | lower) %}
  {% set spellings = [letters] %}
  {% for place in range(letters | length) %}
    {% do spellings.append(letters[:place] ~ letters[place + 1:]) %}
  {% endfor %}
  {{ return(spellings) }}
{% endmacro %}
