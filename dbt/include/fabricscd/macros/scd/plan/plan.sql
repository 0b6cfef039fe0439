{#
  Everything that a run's SQL is built from. Its fields are listed here alone, and never change afterwards.
  `sql` is the snapshot's query. `fallbacks` names what an earlier try of this run found that it needs.
#}
{% macro scd_plan(history, sql, fallbacks=[], log=none) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set probe, query = history.probe, scd.scd_read_query(sql) %}
  {% set ctes = scd.scd_parts_as_cte(query, 'scd__query') %}
  {% set described = scd.scd_describe(history, probe, ctes, '*', 'scd__query', log) %}
  {% set columns, meta = scd.scd_plan_columns(history, described), scd.scd_plan_meta_columns(history) %}
  {% set key, time = scd.scd_plan_key_and_time(history, query, columns, log) %}
  {% set history = scd.scd_without_unmet_zone(history, time) %}
  {% set settings, listed = history.settings, {} %}
  {% for name in ('overwrite', 'delete_scope', 'order_by', 'sequence_by', 'extract_time', 'extract_version') %}
    {% do listed.update({name: scd.scd_listed_columns(name, scd.scd_as_list(settings[name]), columns)}) %}
  {% endfor %}
  {% set all_columns = columns + meta.values() | list %}
  {% set kept = all_columns | selectattr('stored') | map(attribute='stored.name') | list %}
  {% set is_thorough = 'thorough' in fallbacks or history.former not in (none, 'none') %}
  {% set route, is_beside = scd.scd_route(history), 'build_beside' in fallbacks %}
  {% set stage = scd.scd_stage_table(history, 'ordinary_table' in fallbacks or is_beside and route == 'first_load') %}
  {% set first_versions = route == 'backfill' and not probe.exists
    and (scd.scd_stage_table(history, true) if is_beside else stage) ~ '_first' %}
  {% set first_journal = is_beside and scd.scd_wants_journal(history)
    and scd.scd_stage_table(history, true) ~ '_journal' %}
  {% set own_staging = not history.get('ignores_overrides') and scd.scd_override('snapshot_staging_table') %}
  {% set own_merge = not history.get('ignores_overrides') and scd.scd_override('snapshot_merge_sql') %}
  {% set checked = scd.scd_plan_checked(
    history, columns, key, listed.overwrite + listed.extract_time + listed.extract_version
  ) %}
  {% set filled = scd.scd_plan_filled(history, columns, time, checked + listed.overwrite) if route == 'compare'
    else [] %}
  {% set is_packed = all_columns | length > 1021 %}

  {% set plan = {
    'route': route,
    'history': scd.scd_plan_history(history, key, meta, is_thorough),
    'probe': probe,
    'settings': settings,
    'strategy': history.strategy,
    'hard_deletes': history.hard_deletes,
    'deletes_missing': history.hard_deletes != 'ignore' and not (settings.deleted_when or settings.truncated_when),
    'sql': sql,
    'query': query,

    'columns': columns,
    'meta': meta,
    'all_columns': all_columns,
    'dropped': probe.columns | rejectattr('name', 'in', kept) | list,
    'aliases': (columns + key) | map(attribute='alias') | unique(case_sensitive=true) | list,
    'key': key,
    'key_aliases': key | map(attribute='alias') | list,
    'time': time,
    'checked': checked,
    'overwritten': listed.overwrite + filled,
    'scope': listed.delete_scope,
    'order_by': listed.order_by,
    'sequence_by': listed.sequence_by,
    'extract': listed.extract_time[0] if listed.extract_time else none,
    'extract_version': listed.extract_version[0] if listed.extract_version else none,
    'required': scd.scd_plan_required(history, columns),

    'clock': scd.scd_time_sql(probe.clock),
    'believed': scd.scd_time_sql(probe.believed),
    'stage': stage,
    'work_tables': scd.scd_work_tables(stage, settings) + [first_versions, first_journal] | select | list,
    'first_versions': first_versions,
    'first_journal': first_journal,
    'is_packed': is_packed,
    'has_checksum_column': not (is_packed or own_staging),
    'shows_ids': own_staging or own_merge,
    'has_markers': 'is_deleted' in history.meta,
    'reads_once': 'read_once' in fallbacks or own_staging or scd.scd_must_read_once(history, sql),
    'is_thorough': is_thorough,
    'may_alter_columns': 'rebuild_columns' not in fallbacks,
    'own_staging': own_staging,
    'own_merge': own_merge,
  } %}
  {% do scd.scd_validate_plan(plan) %}
  {{ return(plan) }}
{% endmacro %}


{#
  A datetimeoffset has no use for an inherited time zone. Where later commands read stored times again, they could not
  know that, so there the zone stays, to be refused.
#}
{% macro scd_without_unmet_zone(history, time) %}
  {% set scd, settings = dbt if dbt.scd_quote else fabricscd, history.settings %}
  {% set is_read_again = scd.scd_is_backfill(settings) or settings.deleted_when and settings.first_valid_from %}
  {% set is_unmet = 'updated_at_timezone' in settings.inherited and time.type.name == 'datetimeoffset' %}
  {{ return(
    dict(history, settings=dict(settings, updated_at_timezone=none)) if is_unmet and not is_read_again else history
  ) }}
{% endmacro %}


{# The way that a run takes through the engine. #}
{% macro scd_route(history) %}
  {% if (dbt if dbt.scd_quote else fabricscd).scd_is_backfill(history.settings) %}
    {{ return('backfill') }}
  {% endif %}
  {{ return('compare' if history.probe.exists else 'first_load') }}
{% endmacro %}


{# Whether the query, or a setting that is applied to all its rows, costs more than taking whole rows through a join. #}
{% macro scd_must_read_once(history, sql) %}
  {% set scd, settings = dbt if dbt.scd_quote else fabricscd, history.settings %}
  {{ return(
    settings.on_duplicate_key == 'latest' or settings.delete_scope != []
    or scd.scd_is_costly(sql) or history.probe.reads_costly_view
  ) }}
{% endmacro %}


{# The query, taken apart. Its own CTEs give up any name like the engine's. #}
{% macro scd_read_query(sql) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set reserved = (['scd__query'] + modules.re.findall('scd__\\w+', sql | lower)) | unique | list %}
  {% set query = scd.scd_query_parts(sql, reserved) %}
  {% do scd.scd_refuse_time_travel(query.option) if query.option %}
  {{ return(query) }}
{% endmacro %}


{# Each try has a staging table of its own. #}
{% macro scd_stage_table(history, is_ordinary) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set name = scd.scd_scratch_prefix(history) ~ local_md5(invocation_id ~ thread_id ~ history.probe.now)[:12] %}
  {{ return(scd.scd_quote(scd.scd_workplace(history).schema) ~ '.' ~ name if is_ordinary else '#' ~ name) }}
{% endmacro %}


{# The staging table, and those that a backfill fills on the way to it. #}
{% macro scd_work_tables(stage, settings) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set tables = [stage] %}
  {% for name in scd.scd_backfill_tables(settings) %}
    {% do tables.append(stage ~ '_' ~ name) %}
  {% endfor %}
  {{ return(tables) }}
{% endmacro %}


{% macro scd_backfill_tables(settings) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set judged = 'extracts' if settings.extract_time else 'log' %}
  {{ return(['delivered', judged, 'timeline'] if scd.scd_is_backfill(settings) else []) }}
{% endmacro %}


{# The history as a run reads it. A table that is not there yet has no rows. #}
{% macro scd_plan_history(history, key, meta, is_thorough) %}
  {% set parts, nulls = [], [] %}
  {% for part in key %}
    {% do parts.append({'sql': part.expression or part.prior, 'type': part.type}) %}
  {% endfor %}
  {% for column in meta.values() if not history.probe.exists %}
    {% do nulls.append('cast(null as ' ~ column.type.sql ~ ') as ' ~ column.target) %}
  {% endfor %}
  {% set rows = '(select ' ~ nulls | join(', ') ~ ' where 1 = 0) as no_versions' if nulls else history.rows %}
  {{ return(dict(history, key=parts, rows=rows, settled=not (is_thorough and history.probe.exists))) }}
{% endmacro %}


{# The columns whose change makes a version under the check strategy. Equal keys can differ only if they are text. #}
{% macro scd_plan_checked(spec, columns, key, untracked) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% if spec.strategy != 'check' %}
    {{ return([]) }}
  {% elif spec.check_cols != 'all' %}
    {% set listed = scd.scd_listed_columns('check_cols', scd.scd_as_list(spec.check_cols), columns) %}
    {{ return(listed or scd.scd_refuse_config('`check_cols` must be `all` or a list of columns.')) }}
  {% endif %}
  {% set excepted = [] %}
  {% for name in spec.settings.check_except
      if 'check_except' not in spec.settings.inherited or scd.scd_find_column(name, columns) %}
    {% do excepted.append(name) %}
  {% endfor %}
  {% set left_out = scd.scd_listed_columns('check_except', excepted, columns) + untracked
    + key | selectattr('type.family', 'in', ('exact', 'uuid')) | list %}
  {{ return(columns | rejectattr('name', 'in', left_out | map(attribute='name') | list) | list) }}
{% endmacro %}


{#
  The columns that the query has gained, which a plain run fills in on the open versions as it does `overwrite` ones.
  It has another use for those that are `compared`, and for those that the timestamp strategy reads.
#}
{% macro scd_plan_filled(spec, columns, time, compared) %}
  {% set read = time.inputs + [time.column] if spec.strategy == 'timestamp' else [] %}
  {{ return(columns | rejectattr('stored') | reject('in', compared + read) | list) }}
{% endmacro %}
