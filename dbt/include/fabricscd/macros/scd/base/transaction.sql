{# The frame of every batch that stages or writes, for runs and operations alike. #}

{#
  A batch that runs `statements` and returns one row: theirs, or after an error a `verdict`, since Jinja cannot catch
  one. A rival gives the verdict `conflict`. `setbacks` maps further verdicts to conditions on the error, and any other
  error is raised. Either way the transaction is rolled back, and `clean_up` is run.
#}
{% macro scd_batch_sql(spec, statements, setbacks={}, clean_up='', prelude='') -%}
  {%- set scd = dbt if dbt.scd_quote else fabricscd -%}
{{ scd.scd_use_workplace_sql(spec) }}
{{ prelude -}}
begin try

{{ statements | select | map('trim') | join('\n\n') }}

end try
begin catch
    if @@trancount > 0 rollback transaction;
  {%- if clean_up %}
    {{ clean_up | indent }}
  {%- endif %}
    declare @scd__setback varchar(20);
    set @scd__setback = case
        when error_number() in ({{ scd.scd_conflict_numbers() | join(', ') }}) then 'conflict'
  {%- for verdict, condition in setbacks.items() %}
        when {{ condition }} then '{{ verdict }}'
  {%- endfor %}
    end;
    if @scd__setback is null throw;
    select @scd__setback as verdict, error_number() as number, error_message() as problem;
end catch;
{%- endmacro %}


{# A deadlock, a conflict between writes or with DDL, a name that was taken meanwhile, and a recheck that failed. #}
{% macro scd_conflict_numbers() %}
  {{ return([1205, 3960, 3961, 24556, 24706, 2714, 15335, 24505, 51701]) }}
{% endmacro %}


{#
  Statements that run `statements` whole or not at all, and never beside another writer of the snapshot.
  If the transaction is shared with hooks, a later batch commits it.
#}
{% macro scd_transaction_sql(history, statements, is_shared=false) -%}
  {%- set scd = dbt if dbt.scd_quote else fabricscd -%}
-- All or nothing.
{% if not is_shared -%}
begin transaction;
  {%- elif history.probe.in_transaction -%}
{{ scd.scd_require_transaction_sql() }}
  {%- else -%}
if @@trancount = 0 begin transaction;
  {%- endif %}
{{ ([scd.scd_lock_sql(history.probe, history.table)] + statements) | select | map('trim') | join('\n\n') }}

{{ '-- The commit follows the hooks.' if is_shared else 'commit transaction;' }}
{%- endmacro %}


{# To go first in a batch that has a transaction of its own, since some adapters send a batch again after a timeout. #}
{% macro scd_fresh_start_sql() -%}
if @@trancount > 0 rollback transaction;
{%- endmacro %}


{% macro scd_require_transaction_sql() -%}
if @@trancount = 0 throw 51702, {{ "'The transaction of the snapshot ended early, by an error or by a hook that "
  ~ "commits. Set `transaction: false` on such a hook.'" }}, 1;
{%- endmacro %}


{# Fails with the conflict that a batch returned as `row`. The adapter tells by the number that it may start again. #}
{% macro scd_refuse_conflict(row) %}
  {% do (dbt if dbt.scd_quote else fabricscd).scd_refuse(
    'Another run changed the snapshot meanwhile, so this one wrote nothing. Run it again. (51701)'
    ~ ('' if row['number'] | int == 51701 else '\nThe warehouse said: ' ~ row['problem'])
  ) %}
{% endmacro %}
