{#
  From format 1, which kept only the difference from the history. Its entries had a `scd__kind`:
    before   a version as it was before that run changed or removed it. All with its id were saved together
    added    the id of a version that the run added
    row      a delivery that started no version. The last one for a key and time counted, unless it was `void`
    extract  an extract's date
#}

{#
  Statements that rewrite the entries in place, since a security policy may forbid a DROP. Without `scd__kind`, a view
  that was built for format 1 fails instead of giving wrong answers. If the history was changed since the last run, the
  entries no longer tell its past, and this run is a `start`.
#}
{% macro scd_upgrade_journal_sql(history, journal) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set tables, fields, runs = journal.tables, scd.scd_entry_fields(), scd.scd_run_fields() %}
  {% set added = scd.scd_new_columns(fields) | rejectattr('name', 'in', ('scd__run', 'scd__state', 'scd__at')) | list %}
  {% set more = scd.scd_new_columns({'route': runs.route, 'layout': runs.layout}) %}
  {% set names = (journal.columns | map(attribute='target') | list + fields | reject('eq', 'scd__entry') | list)
    | join(', ') %}
  {% set copying = 'insert into ' ~ journal.entries ~ ' (scd__entry, ' ~ names ~ ')\n'
    ~ 'select row_number() over (order by scd__run), ' ~ names ~ '\nfrom ('
    ~ scd.scd_upgraded_entries_sql(history, dict(journal, is_old=true)) ~ ') as upgraded' ~ scd.scd_end_sql(history) %}
  {% set values = scd.scd_layout_values(scd.scd_next_layout(history, journal.last))
    if scd.scd_upgrades_deliveries(history, dict(journal, is_old=true)) else {} %}
  {% set earlier = 'update ' ~ journal.runs ~ " set route = 'backfill', layout = "
    ~ values.layout ~ scd.scd_end_sql(history) %}
  {{ return(
    scd.scd_alter_sql(history, tables.entries.local, scd.scd_alterations(added))
    + scd.scd_alter_sql(history, tables.runs.local, scd.scd_alterations(more))
    + scd.scd_each_exec_sql([
      copying, 'delete from ' ~ journal.entries ~ ' where scd__entry is null' ~ scd.scd_end_sql(history),
      'alter table ' ~ tables.entries.local ~ ' drop column scd__kind;', values and earlier,
      scd.scd_record_run_sql(history, journal, 'upgrade' if journal.is_current else 'start', {}, true, true),
    ])
  ) }}
{% endmacro %}


{# A query for the entries in the present format, from those in format 1 and the history. #}
{% macro scd_upgraded_entries_sql(history, journal) -%}
  {%- set scd = dbt if dbt.scd_quote else fabricscd -%}
  {%- set old = '(select ' ~ scd.scd_journal_columns_sql(journal, 'prior')
    ~ ', scd__run, scd__kind, scd__state, scd__at from '
    ~ journal.entries ~ ') as old_entries' -%}
  {%- set versions = scd.scd_upgraded_versions_sql(history, journal, old) -%}
{{ scd.scd_with_runs_sql(journal, versions, 'scd__run', 'scd__until') }}
  {%- if scd.scd_upgrades_deliveries(history, journal) %}
    union all
    {{ scd.scd_with_runs_sql(
      journal, scd.scd_upgraded_deliveries_sql(history, journal, old, versions), 'scd__run', 'scd__until'
    ) }}
  {%- endif %}
  {%- if scd.scd_upgrades_deliveries(history, journal) and history.settings.extract_time %}
    union all
    select {{ journal.columns | join(', ', 'target') }}, scd__run, cast(null as int),
        {{ scd.scd_entry_fields_sql({'entry': '0', 'type': "'extract'", 'state': 'scd__state', 'at': 'scd__at'}) }}
    from {{ old }} where scd__kind = 'extract'
  {%- endif -%}
{%- endmacro %}


{# A saved state stood until the run that saved it, and since the run that touched its id before. #}
{% macro scd_upgraded_versions_sql(history, journal, old) -%}
  {%- set scd = dbt if dbt.scd_quote else fabricscd -%}
  {%- set names, id = journal.columns | join(', ', 'target'), scd.scd_history_id_sql(history) -%}
select {{ names }}, coalesce(nullif(scd__touched, 0), scd__first_run) as scd__run,
    nullif(scd__ended, 2147483647) as scd__until,
        {{ scd.scd_entry_fields_sql({'type': "'version'", 'state': 'scd__state'}) }}
    from (
        select *, min(scd__before) over (partition by {{ id }}, scd__ended) as scd__touched
        from (
            select *, lag(scd__ended, 1, 0) over (partition by {{ id }} order by scd__ended) as scd__before
            from (
                select {{ names }}, scd__run as scd__ended, scd__state from {{ old }}
                where scd__kind in ('before', 'added')
                union all
                select {{ names }}, 2147483647, scd__state
                from ({{ scd.scd_version_entries_sql(history, journal) }}) as present
            ) as states
        ) as ordered
    ) as timed
    cross join (
        select count(*) as scd__first_run from {{ journal.runs }} where run = 1 and action = 'first load'
    ) as beginning
    where scd__state is not null
{%- endmacro %}


{#
  The rows that were remembered, and the deliveries that the `versions` stand for. Where both tell of one delivery, the
  remembered row stays and takes the other's start: of one time, or of the deletes between two versions. A delete left
  no gap if its key returned at that very time, and then it takes the start of that `scd__return`.
#}
{% macro scd_upgraded_deliveries_sql(history, journal, old, versions) -%}
  {%- set scd = dbt if dbt.scd_quote else fabricscd -%}
  {%- set shaped, names = scd.scd_history_in(history, journal, ''), journal.columns | join(', ', 'target') -%}
  {%- set key = shaped.key | join(', ', 'sql') -%}
  {%- set same = 'partition by ' ~ key ~ ", scd__until, case when scd__state <> 'missing' or scd__from is not null"
    ~ " or scd__is_row = 1 then scd__stretch end, case when scd__state = 'live' then scd__at end" -%}
  {%- set times = '(scd__at, ' ~ scd.scd_history_time_sql(shaped, 'updated_at') ~ ')' -%}
  {%- set by_key = 'partition by ' ~ key ~ ', scd__until' -%}
select {{ names }}, scd__run, scd__until, {{ scd.scd_entry_fields_sql({
          'type': "'delivery'", 'state': 'scd__state', 'at': 'scd__at',
          'from': 'case when scd__rank = 1 then scd__start end',
          'rules': "'" ~ scd.scd_rules_mark(shaped, shaped.data) ~ "*'",
          'untracked': "'" ~ scd.scd_untracked_marks(shaped, shaped.data) ~ "'",
        }) }}
    from (
        select *,
            row_number() over (
                {{ same }} order by scd__is_row desc, case when scd__start in {{ times }} then 0 else 1 end, scd__at
            ) as scd__rank
        from (
            select *, coalesce(
                max(scd__from) over ({{ same }}),
                max(case when scd__state <> 'live' and scd__stretch > 0 and scd__return in {{ times }}
                    then scd__return end) over ({{ same }})
            ) as scd__start
            from (
                select *, count(case when scd__state = 'live' then scd__from end)
                    over ({{ by_key }} order by scd__at, scd__is_row rows unbounded preceding) as scd__stretch,
  {%- if history.hard_deletes == 'invalidate' and not scd.scd_starts_at_once(history) %}
                    min(case when scd__state = 'live' then scd__from end)
                        over ({{ by_key }} order by scd__at desc, scd__is_row desc rows unbounded preceding)
  {%- else %}
                    {{ scd.scd_time_sql(none) }}
  {%- endif %} as scd__return
                from {{ scd.scd_cut_at_runs_sql(names, scd.scd_old_deliveries_sql(history, journal, old, versions)) }}
            ) as stretched
        ) as started
    ) as ranked
    where scd__is_row = 1 or scd__rank = 1
{%- endmacro %}


{# A derived table of both kinds. Those of one key and time share a `scd__group`. #}
{% macro scd_old_deliveries_sql(history, journal, old, versions) -%}
  {%- set scd = dbt if dbt.scd_quote else fabricscd -%}
  {%- set names = journal.columns | join(', ', 'target') -%}
  {%- set key = scd.scd_history_in(history, journal, '').key | join(', ', 'sql') -%}
  {%- set deleted = scd.scd_inferred_delete_sql(history.settings) -%}
(
        select *, dense_rank() over (order by {{ key }}, scd__at) as scd__group
        from (
            select {{ names }}, scd__run, scd__until, scd__state, scd__at, scd__from, 0 as scd__is_row
            from ({{ scd.scd_inferred_deliveries_sql(history, journal, '(' ~ versions ~ ') as versions') }}) as inferred
            union all
            select {{ names }}, scd__run, lead(scd__run) over (partition by {{ key }}, scd__at order by scd__run),
                case when scd__state in ('live', 'void') then scd__state
                    when scd__state = 'absent' then 'missing' else {{ deleted }} end,
                scd__at, null, 1
            from {{ old }} where scd__kind = 'row'
        ) as both_kinds
        where scd__state <> 'void'
    )
{%- endmacro %}


{# Cuts the `deliveries` at each run in which one of their group came or went, so that they line up. #}
{% macro scd_cut_at_runs_sql(names, deliveries) -%}
(
        select {{ names }}, scd__cut as scd__run, scd__next_cut as scd__until,
            scd__state, scd__at, scd__from, scd__is_row
        from {{ deliveries }} as whole
        join (
            select *, lead(scd__cut) over (partition by scd__group order by scd__cut) as scd__next_cut
            from (
                select distinct scd__group, case when scd__is_end = 1 then scd__until else scd__run end as scd__cut
                from {{ deliveries }} as whole
                cross join (select 0 as scd__is_end union all select 1) as ends
                where scd__is_end = 0 or scd__until is not null
            ) as listed
        ) as cuts on cuts.scd__group = whole.scd__group
        where scd__cut >= scd__run and (scd__until is null or scd__cut < scd__until)
    ) as pieces
{%- endmacro %}


{# Format 1 kept only a hash of how a change log was put in order. #}
{% macro scd_hashed_log_times(spec) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set hashes = [] %}
  {% for time in scd.scd_same_log_times(spec) %}
    {% set name, rules = time.rsplit('|', 2)[0], '|' ~ time.rsplit('|', 2)[1:] | join('|') %}
    {% do hashes.extend([local_md5(time), local_md5(scd.scd_enclose(name) ~ rules)]) %}
  {% endfor %}
  {{ return(hashes) }}
{% endmacro %}


{# A derived table of what each run tells of the source: a change log has an `ordering`, and extracts have dates. #}
{% macro scd_old_layouts_sql(journal) -%}
(select run, ordering, extracts from {{ journal.runs }}
    cross join (select count_big(*) as extracts from {{ journal.entries }} where scd__kind = 'extract') as dates)
{%- endmacro %}


{# Whether the journal is in format 1, and remembers the kind of source that the config has. #}
{% macro scd_upgrades_deliveries(history, journal) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set was_alike = journal.last.had_extracts if history.settings.extract_time else journal.last.ordering %}
  {{ return(journal.is_old and scd.scd_is_backfill(history.settings) and was_alike) }}
{% endmacro %}
