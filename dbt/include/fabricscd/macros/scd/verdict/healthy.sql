{#
  Fails with one row for each finding of the verdict. That takes several queries, so it is reached while the test is
  compiled, unless the command does nothing else.
#}
{% test scd_healthy(model) -%}
  {#- While dbt parses a test, it offers only the macros that the test calls by name. -#}
  {%- if execute and flags.WHICH in ('compile', 'generate') -%}
-- The verdict is reached when dbt runs this test.
select 'not judged' as verdict
  {%- elif execute -%}
    {%- set scd = dbt if dbt.scd_quote else fabricscd -%}
    {%- set judged = scd.scd_verdicts([scd.scd_spec_at(scd.scd_tested_relation(model))])[0] -%}
    {%- do scd.scd_report_lines(scd.scd_finding_lines(judged)) if judged.findings -%}
{{ scd.scd_findings_sql(judged.findings) }}
  {%- endif -%}
{%- endtest %}


{% macro scd_findings_sql(findings) -%}
  {%- set scd = dbt if dbt.scd_quote else fabricscd -%}
  {%- set columns = {'verdict': 'verdict', 'broken_rule': 'rule', 'finding': 'text', 'remedy': 'remedy'} -%}
  {%- for finding in findings or [scd.scd_finding('', '', '')] -%}
{{ '\nunion all\n' if not loop.first }}select
    {%- for name, field in columns.items() %}
    cast({{ scd.scd_literal(finding[field]) }} as varchar(8000)) as {{ name }}{{ ',' if not loop.last }}
    {%- endfor -%}
  {%- endfor -%}
{{ '\nwhere 1 = 0' if not findings }}
{%- endmacro %}
