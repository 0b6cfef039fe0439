{#
  The route for change logs and extracts. docs/design.md follows a late file through its work tables.

  A *delivery* is what the source said about one key at one time. Besides the query's columns, each has
    scd__at       the extract's date, or the row's `updated_at` in a change log. It puts a key's deliveries in order
    scd__updated  `updated_at`
    scd__state    live; flagged, by `deleted_when`; or missing, from an extract
    scd__entry    its entry in the journal, if it has one
    scd__from     when the version that it started begins, or the one that it deleted ends. NULL if it did neither
    scd__rules, scd__untracked   the config that it was loaded under
  and where the config can need them,
    scd__tag        in a change log, what log/tags.sql says
    scd__filled     if this run fills in columns that it lacked, its former `scd__untracked`
    scd__unchanged  under `carry_forward`, a mark for each column whose value no row of this run gave
#}

{#
  The plan, with what a backfill adds to it:
    tables            the work tables, in the order in which they are filled
    carried           the query's columns and those that it has lost; `listed` has their aliases and the key's
    gained            the columns that some known deliveries may lack, since the query had none of them then
    partial           the columns of `carry_forward`; `inherited`, all that a row may leave unchanged
    fields            what a delivery has besides the columns
    can_change_scope  whether a key can move from one `delete_scope` to another
    is_local          whether a change reaches no further than the next version
    withdrawn         for an undo, a condition on the extracts that are taken back
#}
{% macro scd_backfill(plan, journal, withdrawn=none) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set spec, extract, carried = plan.history, plan.extract, plan.columns | list %}
  {% set recorded = journal.get('columns', []) | map(attribute='name') | list %}
  {% for column in plan.dropped if column.name in recorded %}
    {% do carried.append(dict(column, stored=column, alias=column.quoted, target=column.quoted, prior=column.quoted)) %}
  {% endfor %}
  {% set aliases = (carried + plan.key) | map(attribute='alias') | unique(true) | list %}
  {% set scope = plan.scope if extract else [] %}
  {% set can_change_scope, at_once = scope | reject('in', plan.key) | list != [], scd.scd_starts_at_once(spec) %}
  {% set tracked = scd.scd_tracked_columns(spec, plan.columns) %}
  {% set left_out = [extract, plan.time and plan.time.column] + plan.key | reject('in', tracked) | list %}
  {% set by_key = 'partition by ' ~ plan.key_aliases | join(', ') %}
  {% set gained, inherited = scd.scd_gained_columns(plan, journal), scd.scd_inherited_columns(plan) %}
  {% set fields = [
    'at', 'updated', 'state', 'entry', 'from', 'rules', 'untracked', 'anchor',
    'tag' if not extract, 'filled' if gained, 'unchanged' if inherited,
  ] %}
  {{ return(dict(
    plan, journal=journal, withdrawn=withdrawn, carried=carried, aliases=aliases, listed=aliases | join(', '),
    tables=dict(zip(scd.scd_backfill_tables(plan.settings), plan.work_tables[1:])),
    gained=gained, partial=scd.scd_partial_columns(plan), inherited=inherited, fields=fields | select | list,
    tracked=tracked, compared=scd.scd_compared_columns(spec, plan.columns) | reject('in', left_out) | list,
    rules=scd.scd_rules_mark(spec, plan.columns), untracked=scd.scd_untracked_marks(spec, carried),
    scope=scope, scope_aliases=scope | map(attribute='alias') | list, can_change_scope=can_change_scope,
    by_key=by_key, by_scope='partition by ' ~ (plan.key + scope) | map(attribute='alias') | unique(true) | join(', '),
    running='over (' ~ by_key ~ ' order by scd__row rows unbounded preceding)',
    starts_at_once=at_once, is_local=at_once and not (can_change_scope or plan.overwritten),
  )) }}
{% endmacro %}


{#
  A select list for a delivery, from the alias `prefix`. What is not `given`, by its field or its column's alias, is as
  it is read.
#}
{% macro scd_delivery_sql(backfill, given={}, prefix='') %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set items, values = [], dict(given) %}
  {% if given.get('at') and backfill.extract %}
    {% do values.update({backfill.extract.alias: scd.scd_extract_value_sql(backfill, given.at)}) %}
  {% endif %}
  {% for alias in backfill.aliases %}
    {% do items.append(values[alias] ~ ' as ' ~ alias if alias in values else prefix ~ alias) %}
  {% endfor %}
  {% for name in backfill.fields %}
    {% do items.append(given[name] ~ ' as scd__' ~ name if name in given else prefix ~ 'scd__' ~ name) %}
  {% endfor %}
  {{ return(items | join(', ')) }}
{% endmacro %}


{# What is `given` for a delivery that the journal has no entry for, and for one that this run loads. #}
{% macro scd_unrecorded(backfill, is_new=false) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set fields = dict(
    scd.scd_unmarked(), entry='cast(null as bigint)', anchor=scd.scd_time_sql(none), tag='null',
    **{'from': scd.scd_time_sql(none)}
  ) %}
  {% set config = {'rules': "'" ~ backfill.rules ~ "'", 'untracked': "'" ~ backfill.untracked ~ "'"} %}
  {{ return(dict(fields, **config) if is_new else fields) }}
{% endmacro %}


{# What is `given` for the fields that only a run has, and no entry. #}
{% macro scd_unmarked() %}
  {{ return({'filled': 'cast(null as varchar(8000))', 'unchanged': 'cast(null as varchar(8000))'}) }}
{% endmacro %}


{# The `columns` under other aliases, for a second value of each. `role` says which. #}
{% macro scd_second_columns(columns, role) %}
  {% set seconds = {} %}
  {% for column in columns %}
    {% set name = modules.re.sub('[^A-Za-z0-9_]', '', column.name)[:30] %}
    {% do seconds.update({column.alias: dict(column, alias='scd__' ~ role ~ '_' ~ loop.index ~ '_' ~ name)}) %}
  {% endfor %}
  {{ return(seconds) }}
{% endmacro %}


{# The `columns`, each replaced by its second one if it has any. #}
{% macro scd_with_seconds(columns, seconds) %}
  {% set replaced = [] %}
  {% for column in columns %}
    {% do replaced.append(seconds.get(column.alias, column)) %}
  {% endfor %}
  {{ return(replaced) }}
{% endmacro %}


{# Whether the list of column marks in the SQL `marks` has that of `column`, after `prefix`. #}
{% macro scd_has_mark_sql(marks, column, prefix='') -%}
  {%- set scd = dbt if dbt.scd_quote else fabricscd -%}
charindex('{{ prefix }}{{ scd.scd_column_mark(column.stored or column) }}', {{ marks }}) > 0
{%- endmacro %}


{# A date as a value of the extract column. #}
{% macro scd_extract_value_sql(backfill, time) %}
  {% set type = backfill.extract.type %}
  {% set is_compact = type.family == 'text' and 0 < type.size < 10 %}
  {% set value = 'cast(' ~ ('replace(cast(' ~ time ~ " as varchar(10)), '-', '')" if is_compact else time) %}
  {{ return(value ~ ' as ' ~ type.sql ~ ')' ~ (' collate ' ~ type.collation if type.collation else '')) }}
{% endmacro %}


{% macro scd_hash_or_blank_sql(columns) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {{ return(scd.scd_hash_columns_sql(columns) if columns else "cast('' as varchar(32))") }}
{% endmacro %}


{% macro scd_work_table_sql(backfill, name, ctes, columns, rest) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {{ return(scd.scd_create_table_sql(
    backfill.probe, backfill.tables[name], '\n' ~ ctes | select | map('trim') | join(',\n'),
    columns | trim, rest | trim,
    [], backfill.history.query_tag
  )) }}
{% endmacro %}


{# The statements that fill the work tables, and last the staging table from the CTEs `changes`. #}
{% macro scd_backfill_stage_sql(backfill, query, changes) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set history = backfill.history %}
  {% set statements = [
    '-- Copy the rows that were delivered.\n' ~ scd.scd_delivered_table_sql(backfill, query),
    '-- Tell which extracts are new, late or corrected.\n' ~ scd.scd_extracts_table_sql(backfill) if backfill.extract
      else '-- Tell which rows are new, and which deliveries they add or take back.\n'
        ~ scd.scd_log_table_sql(backfill),
    '-- Put each key that has news on its timeline.\n' ~ scd.scd_timeline_table_sql(backfill),
    '-- Stage the difference from the history.\n'
      ~ scd.scd_create_table_sql(history.probe, backfill.stage, '\n' ~ changes, '*',
        'scd__changes', [], history.query_tag),
  ] %}
  {{ return(scd.scd_steady_read_sql(history.probe, history.table, statements | join('\n\n'))) }}
{% endmacro %}
