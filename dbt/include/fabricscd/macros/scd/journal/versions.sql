{# The states of versions that stand in the journal are the history as its last run left it. #}

{# A query for the history's rows as new entries. `rest` follows its table. #}
{% macro scd_version_entries_sql(history, journal, rest='') -%}
  {%- set scd = dbt if dbt.scd_quote else fabricscd -%}
  {%- set state = 'cast(case when ' ~ scd.scd_history_open_sql(history)
    ~ " then 'open' else 'closed' end as varchar(8))" -%}
select {{ scd.scd_journal_columns_sql(journal, 'value') }},
        {{ scd.scd_entry_fields_sql({'type': "'version'", 'state': state}) }}
    from {{ history.rows }}{{ rest }}
{%- endmacro %}


{#
  A query for `scd_record_sql` that makes the journal's versions those of the history. Rows are compared whole, and may
  repeat. Only those that `touched` joins are read, if that is given.
#}
{% macro scd_changed_versions_sql(history, journal, touched='') -%}
  {%- set scd = dbt if dbt.scd_quote else fabricscd -%}
  {%- set names = journal.columns | join(', ', 'target') -%}
  {%- set fields = scd.scd_entry_fields_sql({'entry': 'scd__entry', 'type': 'scd__type', 'state': 'scd__state'}) -%}
select {{ names }}, {{ fields }}
    from (
        select *, sum(case when scd__entry is null then 1 else -1 end) over (
            partition by {{ scd.scd_hash_sql(scd.scd_journal_parts(journal.columns, 'target')) }}
        ) as scd__surplus
        from (
    {{ scd.scd_version_entries_sql(history, journal, touched) }}
    union all
    select {{ names }}, {{ fields }}
    from (select * from {{ scd.scd_standing_sql(journal, 'version') }}) as recorded{{ touched }}
        ) as both_sides
    ) as compared
    where scd__surplus <> 0
{%- endmacro %}


{# How many versions the history has `new`, `changed` and `deleted` since the journal's last run, going by their ids. #}
{% macro scd_outside_counts(history, journal, log=none) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set sql -%}
select coalesce(sum(gained - paired), 0) as "new", coalesce(sum(paired), 0) as changed,
    coalesce(sum(lost - paired), 0) as deleted
from (
    select gained, lost, case when gained < lost then gained else lost end as paired
    from (
        select count_big(*) - count_big(scd__entry) as gained, count_big(scd__entry) as lost
        from ({{ scd.scd_changed_versions_sql(history, journal) }}) as changes
        group by {{ history.meta.scd_id.quoted }}
    ) as by_id
) as pairs{{ scd.scd_end_sql(history) }}
  {%- endset %}
  {% set row = scd.scd_send(log, 'outside writes', sql)[0] %}
  {% set counts = {'new': row['new'] | int, 'changed': row['changed'] | int, 'deleted': row['deleted'] | int} %}
  {{ return(counts if counts.values() | sum else none) }}
{% endmacro %}


{# A derived table of one row: the number of the history's versions and the sum of their checksums. #}
{% macro scd_fingerprint_sql(history, journal) -%}
  {%- set scd = dbt if dbt.scd_quote else fabricscd -%}
  {%- set columns = journal.columns | selectattr('stored') | list or journal.columns -%}
(
        select count_big(*) as versions, coalesce(sum({{ scd.scd_checksum_sql(columns, 'value') }}), 0) as checksum
        from {{ history.rows }}
    )
{%- endmacro %}


{# A number for a version's `columns`. A sum that has not moved spares a run the comparison of every row. #}
{% macro scd_checksum_sql(columns, field) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set parts = scd.scd_journal_parts(columns | sort(case_sensitive=true, attribute='target'), field) %}
  {{ return('cast(' ~ scd.scd_md5_number_sql(scd.scd_hashed_text_sql(parts), 'int') ~ ' as bigint)') }}
{% endmacro %}


{% macro scd_journal_parts(columns, field) %}
  {% set parts = [] %}
  {% for column in columns if column.type.family != 'other' %}
    {% do parts.append({'sql': column[field], 'type': column.type}) %}
  {% endfor %}
  {{ return(parts) }}
{% endmacro %}
