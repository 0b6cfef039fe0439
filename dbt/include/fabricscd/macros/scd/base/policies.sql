{#
  Row-level security filters every identity, dbt's too, and nothing counts the rows that it hides.
  So a transaction finds out from what it writes itself, and is undone if it cannot see that.
#}

{# To go after a run's write: fails unless the history shows the `expected` number of versions. #}
{% macro scd_require_visible_sql(history, expected) -%}
  {%- set scd = dbt if dbt.scd_quote else fabricscd -%}
-- The table's security policy hides none of what was written.
declare @scd__visible bigint;
select @scd__visible = count_big(*) from {{ history.local }}{{ scd.scd_end_sql(history) }}
if @scd__visible < {{ expected }} throw 51712, {{ scd.scd_hidden_rows_literal(history) }}, 1;
{%- endmacro %}


{#
  To go before an operation's write, which must reach every row: fails unless the policy shows a blank row, as it does
  to an identity that it exempts. The row is removed again.
#}
{% macro scd_require_exempt_sql(history) -%}
  {%- set scd, id = dbt if dbt.scd_quote else fabricscd, history.meta.scd_id -%}
  {%- set values = {id.quoted: "'scd__blank'"} -%}
  {%- for column in history.probe.columns if not (column.nullable or column.identity or column == id) -%}
    {%- do values.update({column.quoted: scd.scd_filler_sql(column.type)}) -%}
  {%- endfor -%}
  {%- set blank = history.local ~ ' where ' ~ id.quoted ~ " = 'scd__blank'" -%}
  {%- set test -%}
insert into {{ history.local }} ({{ values | join(', ') }}) values ({{ values.values() | join(', ') }});
declare @visible bigint;
select @visible = count_big(*) from {{ blank }};
if @visible = 0 throw 51712, {{ scd.scd_hidden_rows_literal(history) }}, 1;
delete from {{ blank }};
  {%- endset -%}
{{ scd.scd_exec_sql(test) }};
{%- endmacro %}


{% macro scd_hidden_rows_literal(history) %}
  {{ return((dbt if dbt.scd_quote else fabricscd).scd_literal(
    'Row-level security on ' ~ history.label | replace('%', '%%') ~ ' hides rows from the identity that dbt runs as, '
    ~ 'so nothing was written. Make the predicate of the security policy show that identity every row.'
  )) }}
{% endmacro %}
