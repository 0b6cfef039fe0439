{#
  Builds a table model. A table whose columns stay the same is reloaded in place, so that it keeps
  all that hangs on it. Any other is replaced.

  The new columns are learned by creating a staging table. That stays empty where the rows can go
  straight to their place, and so be written once: where emptying the table cannot change the query's result.
#}
{% macro fabricscd_build_table(run) %}
  {% set relation, existing = run.relation, run.existing %}
  {% set is_rebuild = existing is not none and existing.is_table %}
  {% set reads_itself = is_rebuild and adapter.may_read(sql, existing) %}
  {# A header may not bear being run twice, and time travel is for SELECT and CTAS. #}
  {% set is_direct = is_rebuild and not reads_itself and not config.get('sql_header')
    and not modules.re.search('(?i)\\bfor\\s+timestamp\\b', sql) and not fabricscd_replaces_a_period() %}

  {% set staging = fabricscd_staging_table(run) %}
  {% set query = fabricscd_around_query_sql('select *', sql, ' where 1 = 0') if is_direct else sql %}
  {% do fabricscd_send(relation, get_create_table_as_sql(false, staging, query), 'stage' if is_direct else 'main') %}
  {% do fabricscd_send(relation, fabricscd_require_period_sql(staging), 'check') if fabricscd_replaces_a_period() %}
  {% set columns = fabricscd_columns_of([staging, existing] if is_rebuild else [staging]) %}
  {% set staged, stored = columns[0], columns[1] if is_rebuild else [] %}
  {% do fabricscd_spare_history(existing, stored, staged) %}

  {% set ties = fabricscd_ties_of(existing) if is_rebuild else {'key_names': []} %}
  {% set keys = fabricscd_key_statements(relation, existing, ties.key_names) %}
  {% do run.update({'repeatable': not reads_itself}) %}
  {% if fabricscd_can_reload(stored, staged) %}
    {% do fabricscd_reload_table(run, staging, staged, keys, is_direct, ties.has_policy) %}
  {% else %}
    {% do fabricscd_replace_table(run, staging, staged, stored, keys, is_direct) %}
  {% endif %}
{% endmacro %}


{# Whether a table of the `stored` columns is what a new one would be. The catalog does not show custom constraints. #}
{% macro fabricscd_can_reload(stored, staged) %}
  {% set has_contract = fabricscd_has_contract() %}
  {% for column in model.columns.values() if has_contract and 'custom' in column.constraints | map(attribute='type') %}
    {{ return(false) }}
  {% endfor %}
  {% for old, new in zip(stored, staged) %}
    {% set same_nulls = old.is_nullable == new.is_nullable or old.is_nullable and not has_contract %}
    {% set same_identity = old.is_identity == (new.is_identity and has_contract) %}
    {% if not (old.is_stored_like(new) and same_nulls and same_identity) %}
      {{ return(false) }}
    {% endif %}
  {% endfor %}
  {{ return(stored | length == staged | length) }}
{% endmacro %}


{#
  TRUNCATE locks like DDL, and would do so while the query runs. So Fabric gets DELETE, which blocks nobody,
  unless a policy would hide rows from it, or an IDENTITY has to start again. Its keys are not enforced, and can wait.
#}
{% macro fabricscd_reload_table(run, staging, columns, keys, is_direct, has_policy) %}
  {% set table, identity = fabricscd_local(run.relation), adapter.identity_column(model) %}
  {% set names = adapter.contract_column_names(model) if fabricscd_has_contract()
    else columns | map(attribute='quoted') | list %}
  {% set query = sql if is_direct else 'select * from ' ~ staging.render() %}
  {% set fill = fabricscd_fill_table_sql(run.relation, query, names, identity) %}
  {% if adapter.is_fabric() and not has_policy and not identity %}
    {% set reload = ['delete from ' ~ table ~ ' ' ~ fabricscd_option_sql() ~ ';', fill] + keys.drop %}
  {% else %}
    {% set reload = keys.drop + ['truncate table ' ~ table ~ ';', fill] %}
  {% endif %}
  {% do fabricscd_publish(run, reload + keys.add, name='main' if is_direct else 'publish', spent=staging) %}
{% endmacro %}


{# The table is made again if `staging` is empty, or has taken over an IDENTITY from its source. #}
{% macro fabricscd_replace_table(run, staging, columns, stored, keys, is_empty) %}
  {% set relation = run.relation %}
  {% set protection = fabricscd_protection_statements(run.existing, relation, stored, columns) %}
  {% set inherits = not fabricscd_has_contract() and columns | selectattr('is_identity') | list %}
  {% set new, prepare = staging, '' %}
  {% if is_empty or inherits %}
    {% set new, query = fabricscd_staging_table(run), sql if is_empty else 'select * from ' ~ staging.render() %}
    {% set query = fabricscd_without_identity_sql(query, columns) if inherits else query %}
    {% set create = get_create_table_as_sql(false, new, query) %}
    {% set prepare = fabricscd_terminated(create) ~ '\n' ~ fabricscd_drop_sql(staging) %}
  {% endif %}
  {% set change = keys.drop + [fabricscd_swap_sql(new, relation, run.existing)] + keys.add + protection %}
  {% do fabricscd_publish(run, change, prepare, name='main' if is_empty else 'publish') %}
{% endmacro %}


{% macro fabricscd_without_identity_sql(query, columns) %}
  {% set values = [] %}
  {% for column in columns %}
    {% set plain = 'cast(' ~ column.quoted ~ ' + 0 as ' ~ column.data_type ~ ') as ' ~ column.quoted %}
    {% do values.append(plain if column.is_identity else column.quoted) %}
  {% endfor %}
  {{ return(fabricscd_around_query_sql('select ' ~ values | join(', '), query)) }}
{% endmacro %}


{% macro fabricscd_swap_sql(staging, relation, existing) -%}
{{ fabricscd_drop_sql(existing) if existing }}
{{ fabricscd_rename_sql(staging, relation.identifier) }}
{%- endmacro %}
