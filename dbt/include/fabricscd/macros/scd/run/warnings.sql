{% macro scd_warn(message) %}
  {% do exceptions.warn(model.name ~ ': ' ~ message) %}
{% endmacro %}


{% macro scd_warn_about_is_incremental() %}
  {% if 'macro.dbt.is_incremental' in model.depends_on.macros %}
    {% do (dbt if dbt.scd_quote else fabricscd).scd_warn(
      '`is_incremental()` is always false in a snapshot, so the SQL under it never runs. '
      ~ 'To read only recent rows, set `lookback` under `meta.scd`.'
    ) %}
  {% endif %}
{% endmacro %}


{% macro scd_warn_about_columns(plan, alterations) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% do scd.scd_warn_about_checking_all(plan) if plan.checked and plan.history.check_cols == 'all' %}
  {% do scd.scd_warn_about_clustering(plan) if plan.history.cluster_by and plan.probe.exists and plan.probe.fabric %}
  {% set added = plan.columns | rejectattr('stored') | map(attribute='name') | list if alterations else [] %}
  {% if added and plan.dropped %}
    {% do scd.scd_warn(
      'the query gained `' ~ added[:5] | join('`, `') ~ '` and lacks `'
      ~ plan.dropped[:5] | map(attribute='name') | join('`, `') ~ '`, which may be a rename. '
      ~ 'The old values stay in the old column. To keep them in one, '
      ~ 'set `renamed: {old: new}` under `meta.scd` before such a run.'
    ) %}
  {% endif %}
{% endmacro %}


{% macro scd_warn_about_checking_all(plan) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set start = '`check_cols: all` compares ' %}
  {% set remedy = ' List the columns that matter in `check_cols`, or the others in `check_except` under `meta.scd`.' %}
  {% set width = (plan.checked + plan.key | selectattr('quoted') | list) | unique(true, 'name') | list | length %}
  {% do scd.scd_warn(start ~ width ~ ' columns, and a change in any one adds a version.' ~ remedy) if width > 30 %}
  {% for columns, what in [
    (plan.checked | selectattr('type.size', 'eq', -1) | list, 'large text or binary values, which is slow'),
    (plan.checked | selectattr('type.family', 'eq', 'float') | list, 'floats, whose rounding noise adds versions'),
  ] if columns %}
    {% do scd.scd_warn(start ~ what ~ ' (' ~ columns[:10] | map(attribute='name') | join(', ') ~ ').' ~ remedy) %}
  {% endfor %}
{% endmacro %}


{% macro scd_warn_about_clustering(plan) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set wanted = [] %}
  {% for column in scd.scd_listed_columns('cluster_by', plan.history.cluster_by, plan.all_columns) %}
    {% do wanted.append((column.stored or column).name) %}
  {% endfor %}
  {% if wanted | join(', ') != plan.probe.clustering %}
    {% do scd.scd_warn(
      '`cluster_by` is (' ~ wanted | join(', ') ~ '), but the table is clustered by (' ~ (plan.probe.clustering or '')
      ~ '). Fabric sets that only when a table is created: copy the history into a new table to change it.'
    ) %}
  {% endif %}
{% endmacro %}


{% macro scd_warn_about_rows(plan, summary) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% if summary.undated %}
    {% do scd.scd_warn(
      '`updated_at` is NULL in ' ~ scd.scd_count(summary.undated, 'row') ~ ' and counts as 1900-01-01'
      ~ (', so changes to such rows go unseen' if plan.strategy == 'timestamp' else '')
      ~ '. Fill it in, as with `coalesce(updated_at, created_at)`, or use the check strategy without it.'
    ) %}
  {% endif %}
  {% if summary.unbelieved %}
    {% do scd.scd_warn(
      '`updated_at` is more than a day in the future in ' ~ scd.scd_count(summary.unbelieved, 'row')
      ~ ', so the time of the run was used in its place. To record dates that really lie ahead, such as next month\'s '
      ~ 'prices, use the check strategy with the date as an ordinary column, and read it with `scd_effective`.'
    ) %}
  {% endif %}
  {% if summary.hiding %}
    {% do scd.scd_warn(
      'deletes have the time of the rows that they delete, so ' ~ scd.scd_count(summary.hiding, 'row')
      ~ ' left no version. If such rows lasted for a while, give each delete its own time in the query.'
    ) %}
  {% endif %}
  {% if summary.partial %}
    {% do scd.scd_warn(
      scd.scd_count(summary.partial, 'extract') ~ ' came again with rows missing and nothing else changed, as after a '
      ~ 'purge, and had no effect. If the rows are meant to be gone, run once with `--vars "{scd_replace_extract: \''
      ~ scd.scd_short_time(summary.first_partial) ~ '\'}"`, or a list of such dates.'
    ) %}
  {% endif %}
  {% if summary.unknown %}
    {% do scd.scd_warn(
      scd.scd_count(summary.unknown, 'row')
      ~ ' from before the last prune had no effect, and the history has no such key. '
      ~ 'If the key was pruned, leave those rows out of the query. If it is new, deliver it with a later time.'
    ) %}
  {% endif %}
  {% if summary.latest > plan.probe.horizon %}
    {% do scd.scd_warn(
      'a stored version lies in the future, so a change had to be recorded after it, at ' ~ summary.latest
      ~ '. Move them back with `dbt run-operation scd_repair`.'
    ) %}
  {% endif %}
{% endmacro %}
