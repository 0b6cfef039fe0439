{# Statements that record a change of the history, in its transaction. Each is empty unless the journal is current. #}

{#
  To go before the change. `ids` selects `scd__id` for every version that is about to be added, changed or removed.
  All versions with such an id are saved together, so ids that other adapters repeated do no harm.
#}
{% macro scd_journal_before_sql(history, journal, ids) -%}
  {%- set scd = dbt if dbt.scd_quote else fabricscd -%}
  {%- set id, names = history.meta.scd_id.quoted, scd.scd_history_columns(history) | map(attribute='quoted') | list -%}
  {%- set values = [] -%}
  {%- for name in names -%}
    {%- do values.append('case when scd__state is null then scd__id else ' ~ id ~ ' end' if name == id else name) -%}
  {%- endfor -%}
  {%- if journal.is_current -%}
insert into {{ journal.entries }} ({{ names | join(', ') }}, scd__run, scd__kind, scd__state)
select {{ values | join(', ') }},
    {{ journal.run }}, case when scd__state is null then 'added' else 'before' end, scd__state
from (select distinct {{ scd.scd_history_id_sql(history, 'scd__id') }} as scd__id from ({{ ids }}) as listed) as touched
left join (select *, {{ scd.scd_state_sql(history) }} as scd__state from {{ history.table }}) as versions
    on {{ scd.scd_history_id_sql(history) }} = scd__id{{ scd.scd_end_sql(history) }}
  {%- endif -%}
{%- endmacro %}


{# Whether a version is open, which its end alone does not tell once the sentinel has changed. #}
{% macro scd_state_sql(history) -%}
case when {{ (dbt if dbt.scd_quote else fabricscd).scd_history_open_sql(history) }} then 'open' else 'closed' end
{%- endmacro %}


{#
  To go after the change: the run's own row. `values` are SQL by column, and may use `found.versions`.
  If the run `saved_all` that it changed, only that is read. On Fabric only a MERGE conflicts with a rival's.
#}
{% macro scd_journal_after_sql(history, journal, action, values={}, saved_all=false) -%}
  {%- set scd = dbt if dbt.scd_quote else fabricscd -%}
  {%- set values = dict({
    'run': journal.run, 'action': "'" ~ action ~ "'", 'clock': scd.scd_time_sql(history.probe.clock),
    'invocation_id': scd.scd_literal(invocation_id)[1:], 'versions': 'found.versions', 'checksum': 'found.checksum',
    'format': 1, 'started_at': scd.scd_time_sql(history.probe.now),
    'pruned_before': scd.scd_time_sql(journal.pruned_before),
    'ordering': "'" ~ journal.ordering ~ "'" if journal.ordering else 'null',
  }, **values) -%}
  {%- set names = '"' ~ values | join('", "') ~ '"' -%}
  {%- set found = (scd.scd_next_fingerprint_sql(history, journal) if saved_all
    else scd.scd_fingerprint_sql(history, history.table)) ~ ' as found' -%}
  {%- if journal.is_current and scd.scd_writes_by_merge(history.probe) -%}
merge into {{ journal.runs }} as runs
using {{ found }} on runs.run = {{ journal.run }}
when not matched then insert ({{ names }})
    values ({{ values.values() | join(', ') }}){{ scd.scd_end_sql(history) }}
  {%- elif journal.is_current -%}
insert into {{ journal.runs }} ({{ names }})
select {{ values.values() | join(', ') }}
from {{ found }};
  {%- endif -%}
{%- endmacro %}


{# The last run's fingerprint, less that of the versions that this one saved, plus that of what became of them. #}
{% macro scd_next_fingerprint_sql(history, journal) -%}
  {%- set scd = dbt if dbt.scd_quote else fabricscd -%}
  {%- set id = scd.scd_history_id_sql(history) -%}
  {%- set entries = journal.entries ~ ' where scd__run >= ' ~ journal.run -%}
  {%- set touched = history.table ~ ' where ' ~ id ~ ' in (select ' ~ id ~ ' from ' ~ entries
    ~ " and scd__kind not in ('row', 'extract'))" -%}
(
    select last_run.versions - saved.versions + touched.versions as versions,
        last_run.checksum - saved.checksum + touched.checksum as checksum
    from (select versions, checksum from {{ journal.runs }} where run = {{ journal.run }} - 1) as last_run
    cross join {{ scd.scd_fingerprint_sql(history, entries ~ " and scd__kind = 'before'") }} as saved
    cross join {{ scd.scd_fingerprint_sql(history, touched) }} as touched
)
{%- endmacro %}
