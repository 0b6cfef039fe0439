{#
  Makes a build visible all at once.

    change   a list of statements that take effect together or not at all.
    prepare  statements that touch nothing in use. They run before the transaction, because DDL
             inside one blocks every other session's catalog reads until it ends.
    name     `main` if this is the SQL to show in target/run, and to count the rows of.
    spent    a staging table to drop after the commit.

  It takes one round trip, unless grants or hooks have to join the transaction.
#}
{% macro fabricscd_publish(run, change, prepare='', name='main', spent=none) %}
  {% set relation, change = run.relation, change | select | map('trim') | join('\n') %}
  {% if config.get('grants') or post_hooks | selectattr('transaction') | list %}
    {% do fabricscd_send(relation, prepare, name) if prepare %}
    {% do fabricscd_send(relation, change, 'publish' if prepare else name, in_transaction=true) %}
    {% do run.update({'spent': spent}) %}
  {% else %}
    {% set statements -%}
{{ fabricscd_terminated(prepare) }}
if @@trancount = 0 begin transaction;
{{ fabricscd_terminated(change) }}
commit transaction;
{{ fabricscd_discard_sql(spent) if spent }}
    {%- endset %}
    {% do fabricscd_send(relation, statements, name) %}
  {% endif %}
{% endmacro %}


{# The build has committed, so it must not be reported as failed. A later run drops what stays. #}
{% macro fabricscd_discard_sql(staging) -%}
begin try
  {{ fabricscd_drop_sql(staging) }}
end try
begin catch
  print 'A staging table could not be dropped: ' + error_message();
end catch;
{%- endmacro %}


{% macro fabricscd_send(relation, statements, name, in_transaction=false) %}
  {% call statement(name, auto_begin=in_transaction) -%}
    {{ fabricscd_guarded_sql(relation, statements) }}
  {%- endcall %}
{% endmacro %}


{# T-SQL carries on after most errors. In this batch, nothing runs after a failed statement. #}
{% macro fabricscd_guarded_sql(relation, statements) -%}
{{ fabricscd_use(relation.database) }}
begin try
{{ fabricscd_terminated(statements) }}
end try
begin catch
  if @@trancount > 0 rollback transaction;
  throw;
end catch
{%- endmacro %}


{# `sql` with a final semicolon, on a line of its own in case a comment comes before it. #}
{% macro fabricscd_terminated(sql) %}
  {% set sql = (sql or '') | trim %}
  {% set done = not sql or (sql.endswith(';') and '--' not in sql.rpartition('\n')[2]) %}
  {{ return(sql if done else sql ~ '\n;') }}
{% endmacro %}
