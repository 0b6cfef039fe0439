{# No table beside a history may show a reader what the history hides. #}

{# Statements that copy `table` with its denials and masks. A clone on Fabric has them already, and its policies. #}
{% macro scd_protected_copy_sql(probe, copy, table) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set statements = [scd.scd_copy_table_sql(probe, copy.local, table.local)] %}
  {% if probe.fabric %}
    {{ return(statements) }}
  {% endif %}
  {% set protection, columns = scd.scd_protection_of(probe, table.database, table.local), {} %}
  {% for name in (protection.permissions + protection.masks) | map(attribute='column_name') | select %}
    {% do columns.update({name: scd.scd_quote(name)}) %}
  {% endfor %}
  {% if protection.masks %}
    {% do statements.append(
      "if has_perms_by_name(quotename(db_name()), 'DATABASE', 'UNMASK') = 0 throw 51711, "
      ~ "'The copy would hold masks in place of values, so nothing was written. It takes the UNMASK permission.', 1;"
    ) %}
  {% endif %}
  {{ return(statements + scd.scd_hide_alike_sql(protection, copy.local, columns)) }}
{% endmacro %}


{#
  The tables beside the history that hide less than it does, such as a backup from before a mask. Each has the
  `statements` that mend it, and the `policies` that only its owner can extend to it.
#}
{% macro scd_exposed_tables(history) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set wanted, exposed = scd.scd_protection_of(history.probe, history.database, history.local), [] %}
  {% if not (scd.scd_hiding_rules(wanted) or wanted.policies) %}
    {{ return([]) }}
  {% endif %}
  {% set beside = scd.scd_tables_beside(history) %}
  {% for owner in [beside] + beside.backups %}
    {% for table in ([] if owner is sameas beside else [owner]) + owner.companions.values() | list %}
      {% set has = scd.scd_protection_of(history.probe, table.database, table.local) %}
      {% set names = scd.scd_protected_names(history, wanted, scd.scd_columns_of(history.probe, [table])[0]) %}
      {% set statements = scd.scd_hide_alike_sql(dict(wanted, policies=[]), table.local, names, has) %}
      {% set holds_values = table is sameas owner or table is sameas owner.companions.get('__scd_journal') %}
      {% set policies = wanted.policies if holds_values and not has.policies else [] %}
      {% do exposed.append(dict(table, statements=statements, policies=policies)) if statements or policies %}
    {% endfor %}
  {% endfor %}
  {{ return(exposed) }}
{% endmacro %}


{# For `scd_hide_alike_sql`: the quoted names among `columns` of those that `protection` hides. #}
{% macro scd_protected_names(history, protection, columns) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set names = {} %}
  {% for name in scd.scd_hiding_rules(protection) | map(attribute='column_name') | select %}
    {% set column = scd.scd_find_alias(history, name, columns) %}
    {% do names.update({name: column.quoted} if column else {}) %}
  {% endfor %}
  {{ return(names) }}
{% endmacro %}


{# Statements that hide in the `history`, a new copy of `copied`, what the table `model` hides as well. #}
{% macro scd_hide_like_sql(history, model, copied) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set wanted = scd.scd_protection_of(history.probe, model.database, model.local) %}
  {% set has = scd.scd_protection_of(history.probe, copied.database, copied.local) %}
  {{ return(scd.scd_hide_alike_sql(
    wanted, history.local, scd.scd_protected_names(history, wanted, history.columns), has
  )) }}
{% endmacro %}


{% macro scd_hide_exposed(history) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% for table in scd.scd_exposed_tables(history) %}
    {% if table.statements %}
      {% do scd.scd_history_write(history, table.statements) %}
      {% do scd.scd_report_lines(['Gave ' ~ table.identifier ~ ' the denials and masks of ' ~ history.label]) %}
    {% endif %}
    {% do exceptions.warn(scd.scd_missing_policy_text(table)) if table.policies %}
  {% endfor %}
{% endmacro %}


{% macro scd_missing_policy_text(table) %}
  {{ return(
    table.label ~ ' shows rows that the security policy ' ~ table.policies | join(', ')
    ~ ' hides. Add it to the policy, or drop it.'
  ) }}
{% endmacro %}
