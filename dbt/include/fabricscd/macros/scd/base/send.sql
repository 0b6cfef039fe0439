{#
  Sends one batch, and returns the rows of its first result. It joins a transaction that is open,
  and begins dbt's only if told to.
#}
{% macro scd_fetch(sql, begin=false) %}
  {{ return(adapter.execute(sql, auto_begin=begin, fetch=true)[1].rows) }}
{% endmacro %}


{# The same for a batch that dbt also saves under `target/run`, after those in the list `log`, if there is one. #}
{% macro scd_send(log, name, sql, begin=false) %}
  {% if log is not none %}
    {% do log.append('-- ' ~ (log | length + 1) ~ '. ' ~ name ~ '\n' ~ sql | trim ~ '\n') %}
    {% do write(log | join('\n\n')) %}
  {% endif %}
  {{ return((dbt if dbt.scd_quote else fabricscd).scd_fetch(sql, begin)) }}
{% endmacro %}


{# `sql` as a batch that raises nothing, but returns the verdict `failed`. EXEC lets CATCH see errors in compiling. #}
{% macro scd_caught_sql(sql) -%}
begin try
{{ (dbt if dbt.scd_quote else fabricscd).scd_exec_sql(sql) }};
end try
begin catch
if @@trancount > 0 rollback transaction;
select 'failed' as verdict, error_number() as number, error_message() as problem;
end catch;
{%- endmacro %}


{# The columns of `select <columns> from <rest>`, in the database and after the header of `spec`. Nothing is read. #}
{% macro scd_describe(spec, probe, ctes, columns, rest, log=none) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set sql = scd.scd_use_workplace_sql(spec) ~ '\n'
    ~ scd.scd_describe_sql(probe, spec.header, ctes, columns, rest) %}
  {% set described = scd.scd_read_columns(scd.scd_send(log, 'describe', sql)) %}
  {{ return(described or scd.scd_refuse('The warehouse could not tell the columns of the query.')) }}
{% endmacro %}
