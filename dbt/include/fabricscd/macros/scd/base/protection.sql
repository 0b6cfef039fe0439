{# Who may see what of a table, and statements that give another table the same. #}

{#
  The `permissions`, `masks` and row-level security `policies` of the table `local`, which is "schema"."name" or none.
#}
{% macro scd_protection_of(probe, database, local) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% if probe.babelfish or not local %}
    {# Babelfish's catalog shows no permissions, and it has neither masks nor policies. #}
    {{ return({'permissions': [], 'masks': [], 'policies': []}) }}
  {% endif %}
  {% set use, id = scd.scd_use_sql(database) ~ '\n', 'object_id(' ~ scd.scd_literal(local) ~ ')' %}
  {% set rows = scd.scd_fetch(use ~ scd.scd_protection_sql(id)) %}
  {% set states = rows | map(attribute='state') | list %}
  {% set masks = 'select name as column_name, masking_function from sys.masked_columns where object_id = ' %}
  {% set policies = 'select object_name(object_id) as name from sys.security_predicates where target_object_id = ' %}
  {{ return({
    'permissions': rows | selectattr('grantee') | list,
    'masks': scd.scd_fetch(use ~ masks ~ id) | list if 'M' in states else [],
    'policies': scd.scd_fetch(use ~ policies ~ id) | map(attribute='name') | list if 'P' in states else [],
  }) }}
{% endmacro %}


{#
  The permissions, with a row of state M for each mask, and one of state P for each predicate of a policy.
  Those on the whole table come first, since granting one removes those on its columns.
#}
{% macro scd_protection_sql(object_id) -%}
select p.minor_id, p.state, p.permission_name, who.name as grantee, c.name as column_name
from sys.database_permissions as p
join sys.database_principals as who on who.principal_id = p.grantee_principal_id
left join sys.columns as c on c.object_id = p.major_id and c.column_id = p.minor_id
where p.class = 1 and p.major_id = {{ object_id }}
union all select 0, 'M', null, null, null from sys.columns where object_id = {{ object_id }} and is_masked = 1
union all select 0, 'P', null, null, null from sys.security_predicates where target_object_id = {{ object_id }}
order by minor_id
{%- endmacro %}


{#
  Statements that hide in `table` what `protection` hides: its denials and masks, but none of its grants. `columns` maps
  the protected table's column names to the quoted ones in `table`, and `present` is the protection that it has already.
  A policy cannot be copied by name, so the statements fail unless `table` has one, as a clone on Fabric has.
#}
{% macro scd_hide_alike_sql(protection, table, columns, present=none) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set statements, known = [], [] %}
  {% for rule in (scd.scd_hiding_rules(present) if present else []) %}
    {% do known.append(scd.scd_rule_sql(table, rule, rule.column_name and scd.scd_quote(rule.column_name))) %}
  {% endfor %}
  {% for rule in scd.scd_hiding_rules(protection) if not rule.column_name or rule.column_name in columns %}
    {% set sql = scd.scd_rule_sql(table, rule, columns.get(rule.column_name)) %}
    {% do statements.append(scd.scd_exec_sql(sql) ~ ';') if sql not in known %}
  {% endfor %}
  {% for policy in protection.policies[:1] if not (present and present.policies) %}
    {% do statements.append(scd.scd_exec_sql(scd.scd_require_policy_sql(table, policy)) ~ ';') %}
  {% endfor %}
  {{ return(statements) }}
{% endmacro %}


{# The denials and masks of a protection. #}
{% macro scd_hiding_rules(protection) %}
  {{ return(protection.permissions | selectattr('state', 'eq', 'D') | list + protection.masks) }}
{% endmacro %}


{# The statement that sets a permission or a mask. #}
{% macro scd_rule_sql(table, rule, column) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {{ return(
    (scd.scd_add_mask_sql if 'masking_function' in rule.keys() else scd.scd_permission_sql)(table, rule, column)
  ) }}
{% endmacro %}


{# `column` is a quoted name, or none for the whole table. #}
{% macro scd_permission_sql(local, permission, column) -%}
  {%- set scd = dbt if dbt.scd_quote else fabricscd -%}
  {{ {'D': 'deny', 'R': 'revoke'}.get(permission.state, 'grant') }} {{ permission.permission_name | lower }}
  {{- ' (' ~ column ~ ')' if column }} on {{ local }}
  {{- ' from ' if permission.state == 'R' else ' to ' }}{{ scd.scd_quote(permission.grantee) }}
  {{- ' with grant option' if permission.state == 'W' }}
{%- endmacro %}


{% macro scd_add_mask_sql(local, mask, column) -%}
  {%- set function = (dbt if dbt.scd_quote else fabricscd).scd_literal(mask.masking_function)[1:] -%}
  alter table {{ local }} alter column {{ column }} add masked with (function = {{ function }})
{%- endmacro %}


{% macro scd_require_policy_sql(local, policy) -%}
  {%- set scd = dbt if dbt.scd_quote else fabricscd -%}
  {%- set message = local ~ ' would show the rows that the security policy ' ~ policy ~ ' hides, so nothing was '
    ~ 'written. Only a clone on Fabric takes a policy with it.' -%}
declare @predicates int;
select @predicates = count(*) from sys.security_predicates
where target_object_id = object_id({{ scd.scd_literal(local) }});
if @predicates = 0 throw 51711, {{ scd.scd_literal(message | replace('%', '%%')) }}, 1;
{%- endmacro %}


{#
  Statements that create `table`, empty, with `columns` of the table `source`, which has the columns `stored`. Those
  that it lacks have no `stored` one. Only a clone takes a policy with it, and that keeps a NOT NULL that it can.
#}
{% macro scd_empty_copy_sql(history, table, columns, source, stored, has_policy, cluster_by=[]) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set statements, items = [], [] %}
  {% if has_policy and history.probe.fabric %}
    {% set kept = columns | selectattr('stored') | map(attribute='stored.name') | list %}
    {% do statements.extend([scd.scd_copy_table_sql(history.probe, table, source), 'truncate table ' ~ table]) %}
    {% for column in stored if column.name not in kept %}
      {% do statements.append('alter table ' ~ table ~ ' drop column ' ~ column.quoted) %}
    {% endfor %}
    {{ return(scd.scd_each_exec_sql(statements) + scd.scd_alter_sql(history, table, scd.scd_alterations(columns))) }}
  {% endif %}
  {# A cast makes a column nullable and no IDENTITY. #}
  {% for column in columns %}
    {% set old = column.stored %}
    {% set is_plain = old and old.nullable and old.type.id == column.type.id %}
    {% set value = old.quoted if is_plain
      else 'cast(' ~ (old.quoted if old else 'null') ~ ' as ' ~ column.type.sql ~ ')' %}
    {% do items.append(scd.scd_named_sql(value, column.target)) %}
  {% endfor %}
  {{ return(scd.scd_each_exec_sql([scd.scd_create_table_sql(
    history.probe, table, '', items | join(', '), source ~ ' where 1 = 0', cluster_by, history.query_tag
  )])) }}
{% endmacro %}
