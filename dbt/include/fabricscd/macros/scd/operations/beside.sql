{# The tables that stand beside a history: its companions, its backups, and theirs. #}

{# How the names of the companions end. They describe one table, so they are backed up and restored with it. #}
{% macro scd_companion_suffixes() %}
  {{ return(['__replaced_ids'] + (dbt if dbt.scd_quote else fabricscd).scd_journal_suffixes()) }}
{% endmacro %}


{#
  `companions` maps a suffix to the names of a table that exists. `backups` lists names, oldest first, each with its
  own `companions` and the `time` at which it was made. `orphans` are the companions of backups that were dropped,
  each with that `time`. `count` is that of all tables with a like name.
#}
{% macro scd_tables_beside(spec) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set query = 'select cast(name as nvarchar(128)) as name from ' ~ scd.scd_tables_beside_sql(spec) ~ ';' %}
  {% set names = scd.scd_fetch(scd.scd_use_sql(spec.database) ~ '\n' ~ query) | map(attribute='name') | sort %}
  {% set folded, backups, orphans = names | map('lower') | list, [], [] %}
  {% set pattern = '__backup_(\\d{4})(\\d\\d)(\\d\\d)_(\\d\\d)(\\d\\d)(\\d\\d)_(\\d{3})' %}
  {% for parts in modules.re.findall(pattern, names | join('/')) | unique | sort %}
    {% set name = scd.scd_backup_name(spec.identifier, '{}{}{}_{}{}{}_{}'.format(*parts)) %}
    {% set time, companions = '{}-{}-{} {}:{}:{}.{}000'.format(*parts), scd.scd_companions_among(spec, name, folded) %}
    {% if name | lower in folded %}
      {% do backups.append(dict(scd.scd_names_at(spec, name), time=time, companions=companions)) %}
    {% else %}
      {% for orphan in companions.values() %}{% do orphans.append(dict(orphan, time=time)) %}{% endfor %}
    {% endif %}
  {% endfor %}
  {{ return({
    'companions': scd.scd_companions_among(spec, spec.identifier, folded), 'backups': backups, 'orphans': orphans,
    'count': names | length,
  }) }}
{% endmacro %}


{# Those tables, to go after FROM. A long name is shortened, but keeps its start. #}
{% macro scd_tables_beside_sql(spec) -%}
  {%- set scd = dbt if dbt.scd_quote else fabricscd -%}
  {%- set start = scd.scd_literal((spec.identifier ~ '__')[:90]) -%}
sys.tables
where schema_id = schema_id({{ scd.scd_literal(spec.schema) }}) and left(name, len({{ start }})) = {{ start }}
{%- endmacro %}


{% macro scd_companion_names(table, suffix) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {{ return(scd.scd_names_at(table, scd.scd_name_beside(table.identifier, suffix))) }}
{% endmacro %}


{% macro scd_companions_among(spec, identifier, folded_names) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set companions = {} %}
  {% for suffix in scd.scd_companion_suffixes() %}
    {% set names = scd.scd_companion_names(dict(spec, identifier=identifier), suffix) %}
    {% do companions.update({suffix: names} if names.identifier | lower in folded_names else {}) %}
  {% endfor %}
  {{ return(companions) }}
{% endmacro %}
