{# Applies `on_schema_change`, makes room for the new rows, and returns what to write: the `columns`, from the table
   `staging`, with `notes` for the result line. The `kept` columns have the same type in both. #}
{% macro fabricscd_reconcile_columns(run, staging, stored, staged) %}
  {% set relation = run.relation %}
  {% set mode = incremental_validate_on_schema_change(config.get('on_schema_change'), default='ignore') %}
  {% set changes = fabricscd_compare_columns(stored, staged) %}
  {% if mode == 'fail' %}
    {% do fabricscd_refuse_schema_change(changes) %}
  {% endif %}
  {% set added = [] if mode == 'ignore' else changes.added %}
  {% set removed = changes.missing if mode == 'sync_all_columns' else [] %}
  {% set left_empty = changes.missing if mode == 'append_new_columns' else [] %}
  {% if added and removed %}
    {% do fabricscd_refuse_lost_protection(relation, fabricscd_protection_of(relation), stored, staged) %}
  {% endif %}

  {% set kept, others = [], [] %}
  {% for old, new in changes.pairs %}
    {% set is_alike = (old.data_type, old.collation_name) == (new.data_type, new.collation_name)
      and (old.is_nullable or not new.is_nullable) and not old.is_identity %}
    {% do kept.append(old) if is_alike else others.append((old, new)) %}
  {% endfor %}
  {% set room = fabricscd_make_room(run, staging, staged, others, left_empty, mode) if others or left_empty
    else {'staging': staging, 'notes': []} %}
  {% for old, new in changes.pairs if old.name != new.name and mode != 'ignore' and not adapter.ignores_case() %}
    {% do fabricscd_alter_table(
      relation, [dbt.scd_rename_column_sql(fabricscd_local(relation), old.quoted, new.quoted) ~ ';']
    ) %}
  {% endfor %}
  {% do alter_relation_add_remove_columns(relation, added, removed) if added or removed %}
  {{ return(dict(room, columns=stored if mode == 'ignore' else staged, kept=kept)) }}
{% endmacro %}


{# `pairs` holds each stored column with its new one, whose name may differ in case. The rest are added or missing. #}
{% macro fabricscd_compare_columns(stored, staged) %}
  {% set stored_as = dbt.scd_pair_columns(staged, stored) %}
  {% set pairs = [] %}
  {% for new in staged if new.name in stored_as %}
    {% do pairs.append((stored_as[new.name], new)) %}
  {% endfor %}
  {% set paired = stored_as.values() | map(attribute='name') | list %}
  {{ return({
    'pairs': pairs,
    'added': staged | rejectattr('name', 'in', stored_as) | list,
    'missing': stored | rejectattr('name', 'in', paired) | list,
  }) }}
{% endmacro %}


{# As in dbt, the length of text is no change. #}
{% macro fabricscd_refuse_schema_change(changes) %}
  {% set added, missing, retyped = changes.added | list, changes.missing | list, [] %}
  {% for old, new in changes.pairs %}
    {% if old.name != new.name and not adapter.ignores_case() %}
      {% do added.append(new) %}
      {% do missing.append(old) %}
    {% elif old.data_type != new.data_type and not (old.is_string() and new.is_string()) %}
      {% do retyped.append(old.name ~ ' (' ~ old.data_type ~ ', now ' ~ new.data_type ~ ')') %}
    {% endif %}
  {% endfor %}
  {% if added or missing or retyped %}
    {% set message -%}
The source and target schemas on this incremental model are out of sync!
  New columns: {{ added | map(attribute='name') | join(', ') or 'none' }}
  Missing columns: {{ missing | map(attribute='name') | join(', ') or 'none' }}
  Columns of another type: {{ retyped | join(', ') or 'none' }}
Run with --full-refresh, or set `on_schema_change` to append_new_columns or sync_all_columns.
    {%- endset %}
    {% do exceptions.raise_compiler_error(message) %}
  {% endif %}
{% endmacro %}
