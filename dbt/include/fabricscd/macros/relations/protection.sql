{#
  Statements that give `relation` the permissions and masks of the `existing` one that it replaces.
  Refuses where they cannot be carried over. `stored` and `columns` are the old and the new columns,
  or none if both are a view's and not known.
#}
{% macro fabricscd_protection_statements(existing, relation, stored, columns) %}
  {% if not existing %}
    {{ return([]) }}
  {% endif %}
  {% set protection = fabricscd_protection_of(existing) %}
  {% if protection.policies %}
    {% do exceptions.raise_compiler_error(
      existing ~ ' must be replaced, which would end its row-level security. Nothing was changed. Take it out of '
      ~ 'the security policy ' ~ protection.policies[0] ~ ' in a pre-hook, and put it back in a post-hook.'
    ) %}
  {% elif protection.masks and not relation.is_table %}
    {% do exceptions.raise_compiler_error(
      existing ~ ' cannot become a view, which takes no masks. Nothing was changed. Drop the mask on `'
      ~ protection.masks[0].column_name ~ '` first.'
    ) %}
  {% endif %}
  {% do fabricscd_refuse_lost_protection(existing, protection, stored, columns) if columns %}

  {% set statements = [] %}
  {% for rule in protection.permissions + protection.masks %}
    {% set column = rule.column_name and (
      dbt.scd_find_column(rule.column_name, columns) if columns else api.Column(rule.column_name, '')
    ) %}
    {% if column or not rule.column_name %}
      {% set statement = dbt.scd_rule_sql(fabricscd_local(relation), rule, column and column.quoted) %}
      {% do statements.append(dbt.scd_exec_sql(statement) ~ ';') %}
    {% endif %}
  {% endfor %}
  {{ return(statements) }}
{% endmacro %}


{# A hidden column that goes while another comes may have been renamed, and would then be there for all to see. #}
{% macro fabricscd_refuse_lost_protection(relation, protection, stored, columns) %}
  {% set hiding = protection.permissions | selectattr('state', 'in', ('D', 'R')) | list + protection.masks %}
  {% for rule in hiding if rule.column_name and not dbt.scd_find_column(rule.column_name, columns) %}
    {% for column in columns if not dbt.scd_find_column(column.name, stored) %}
      {% do exceptions.raise_compiler_error(
        'The column `' ~ rule.column_name ~ '` of ' ~ relation ~ ' is masked or denied to someone, and the new column `'
        ~ column.name ~ '`, which may take its place, would not be. Nothing was changed. '
        ~ 'Rename the column in the table, or remove its mask or denial.'
      ) %}
    {% endfor %}
  {% endfor %}
{% endmacro %}


{% macro fabricscd_protection_of(relation) %}
  {{ return(dbt.scd_protection_of(fabricscd_server(), relation.database, fabricscd_local(relation))) }}
{% endmacro %}


{# What follows FROM in a query for the table's row-level security. Babelfish lacks the view. #}
{% macro fabricscd_policies_on_sql(table) -%}
  sys.security_predicates where target_object_id = {{ fabricscd_object_id_sql(table) }}
{%- endmacro %}
