{# Statements that make the journal forget what an operation has just removed from the history, in its transaction. #}

{# Removes the rows that meet `where`, or blanks their `columns`. A journal that is not current is dropped. #}
{% macro scd_journal_erase_sql(history, journal, where, columns=[]) -%}
  {%- set scd = dbt if dbt.scd_quote else fabricscd -%}
  {%- set theirs = "scd__kind in ('before', 'row') and (" ~ where ~ ')' -%}
  {%- if not journal.is_current -%}
{{ scd.scd_journal_drop_sql(journal) if journal.exists }}
  {%- elif columns -%}
update {{ journal.entries }} set {{ columns | join(' = null, ') }} = null where {{ theirs }};
  {%- else -%}
delete from {{ journal.entries }} where {{ theirs }};
{{ scd.scd_journal_drop_orphans_sql(history, journal) }}
  {%- endif %}
{{ scd.scd_journal_after_sql(history, journal, 'erase') }}
{%- endmacro %}


{# To go before a prune: removes the earlier states of the versions that meet `goes`. #}
{% macro scd_journal_prune_states_sql(history, journal, goes) -%}
  {%- set id = (dbt if dbt.scd_quote else fabricscd).scd_history_id_sql(history) -%}
  {%- if journal.is_current -%}
delete from {{ journal.entries }}
where scd__kind = 'before' and {{ id }} in (select {{ id }} from {{ history.table }} where {{ goes }});
  {%- endif -%}
{%- endmacro %}


{#
  To go after it: removes all else from before the time `before`, and remembers that time.
  A version that a correction removed stays if it was both known and valid after that.
#}
{% macro scd_journal_prune_sql(history, journal, before) -%}
  {%- set scd = dbt if dbt.scd_quote else fabricscd -%}
  {%- set time, id = scd.scd_time_sql(before), scd.scd_history_id_sql(history) -%}
  {%- set pruned = {'pruned_before': [before, journal.pruned_before or ''] | max} -%}
  {%- if journal.is_current -%}
delete from {{ journal.entries }}
where scd__kind = 'before' and {{ scd.scd_history_time_sql(history, 'valid_from') }} < {{ time }}
        and {{ id }} not in (
            select {{ id }} from {{ history.table }}
            union all
            select {{ id }} from {{ journal.entries }}
            where scd__kind = 'before' and scd__run in (select run from {{ journal.runs }} where clock >= {{ time }})
                and (scd__state = 'open' or {{ scd.scd_history_time_sql(history, 'valid_to') }} >= {{ time }})
        )
    or scd__kind = 'extract' and scd__at < {{ time }}
    or scd__kind = 'row' and scd__at < {{ time }} and not exists (
        select 1
        from {{ scd.scd_history_versions_sql(dict(history, rows=history.table), history.key, []) }} as kept
        where kept.scd__from <= scd__at
    {%- for part in history.key %}
            and {{ scd.scd_matches_sql('kept.' ~ part.alias, part.sql, part.type) }}
    {%- endfor %}
    );
{{ scd.scd_journal_drop_orphans_sql(history, journal) }}
{{ scd.scd_journal_after_sql(history, dict(journal, **pruned), 'prune') }}
  {%- elif scd.scd_wants_journal(history) -%}
{{ scd.scd_journal_upkeep_sql(history, journal) }}
{{ scd.scd_exec_sql(scd.scd_journal_after_sql(history, dict(journal, is_current=true, **pruned), 'prune')) }};
  {%- elif journal.exists -%}
{{ scd.scd_journal_drop_sql(journal) }}
  {%- endif -%}
{%- endmacro %}


{# An id is a hash of its key, so it goes when the last copy of its version does. #}
{% macro scd_journal_drop_orphans_sql(history, journal) -%}
  {%- set scd = dbt if dbt.scd_quote else fabricscd -%}
  {%- set id = scd.scd_history_id_sql(history) -%}
delete added
from {{ journal.entries }} as added
left join (
    select {{ id }} as scd__id from {{ history.table }}
    union select {{ id }} from {{ journal.entries }} where scd__kind = 'before'
) as copies on copies.scd__id = {{ id }}
where added.scd__kind = 'added' and copies.scd__id is null;
{%- endmacro %}
