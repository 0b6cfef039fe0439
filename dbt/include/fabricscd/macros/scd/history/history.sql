{#
  The one model of a stored history, for writing, reading and operations: `spec`, with

    probe    what the warehouse says
    meta     the meta columns by role; `is_deleted` only if the table has it. With `any_table` in the spec, so too
             `scd_id`, and the start stands in for a missing `updated_at`
    data     the other columns; `columns` has both, in the table's order
    key      the key's parts, each with its `sql` over the table's columns
    rows     what to read it from
    former   the var `scd_former_sentinel`: a time, the word none, or unset
    settled  whether every open version may be taken to end in NULL or the present sentinel

  Where there is no table, the config and the column `names` say what it would hold.
#}
{% macro scd_history_of(spec, names=[], probe=none) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set probe = probe or scd.scd_probe(spec) %}
  {% set columns = probe.columns | list %}
  {% for name in names if not probe.exists %}
    {% do columns.append(scd.scd_unseen_column(name)) %}
  {% endfor %}
  {% set meta = scd.scd_history_meta_columns(spec, probe.exists, columns) %}
  {% set data = columns | rejectattr('name', 'in', meta.values() | map(attribute='name') | list) | list %}
  {% set former = 'none' if var('scd_former_sentinel', '') | lower == 'none'
    else scd.scd_time_var('scd_former_sentinel') %}
  {% set history = dict(
    spec, probe=probe, meta=meta, data=data, rows=spec.table, former=former, settled=false,
    columns=probe.columns or data + meta.values() | unique(true, 'name') | list,
  ) %}
  {{ return(dict(history, key=scd.scd_history_parts(history, spec.unique_key))) }}
{% endmacro %}


{% macro scd_history_meta_columns(spec, exists, columns) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set meta, missing = {}, [] %}
  {% set needs_no_id = spec.get('any_table') and scd.scd_find_column(spec.meta_names.valid_from, columns) %}
  {% set optional = ['is_deleted'] + (['scd_id', 'updated_at'] if needs_no_id else []) %}
  {% for role, name in spec.meta_names.items() %}
    {% set column = scd.scd_find_column(name, columns) %}
    {% if column %}
      {% do meta.update({role: column}) %}
    {% elif not exists and (role not in optional or role == 'is_deleted' and spec.hard_deletes == 'new_record') %}
      {% do meta.update({role: dict(scd.scd_unseen_column(name), type=scd.scd_type('datetime2', none, 6))}) %}
    {% elif role not in optional %}
      {% do missing.append(name) %}
    {% endif %}
  {% endfor %}
  {% if missing %}
    {# In dbt's own words, and its kind of error. #}
    {% do scd.scd_refuse(
      'Snapshot target is missing configured columns (missing "' ~ missing | join('", "') ~ '"). '
      ~ 'Rename the columns of ' ~ spec.label ~ ', or name them in `snapshot_meta_column_names`.', true
    ) %}
  {% endif %}
  {{ return(dict(meta, updated_at=meta.get('updated_at', meta.valid_from))) }}
{% endmacro %}


{# Key parts, each a column or an expression. An expression's type takes a round trip, so only if `typed`. #}
{% macro scd_history_parts(history, texts, typed=false) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set parts, renamed = [], history.settings.renamed %}
  {% for text in texts | map('string') %}
    {% set column = scd.scd_find_column(text, history.data) or scd.scd_find_renamed(text, renamed, history.data) %}
    {% set sql = column.quoted if column else scd.scd_enclose(text) %}
    {% if not column and typed and history.probe.exists %}
      {% set rows = 'scd__rows as (select * from ' ~ history.rows ~ ')' %}
      {% set found = scd.scd_describe(dict(history, header=''), history.probe, rows, sql ~ ' as part', 'scd__rows') %}
    {% endif %}
    {% do parts.append({
      'name': column.name if column else text, 'column': column, 'sql': sql, 'alias': 'scd__key' ~ loop.index,
      'type': column.type if column else found[0].type if found else scd.scd_type('unknown'),
    }) %}
  {% endfor %}
  {{ return(parts) }}
{% endmacro %}


{# A column that the user names. Without a table to look in, the name is taken on trust. #}
{% macro scd_history_column(history, name) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set column = scd.scd_find_column(name, history.data) %}
  {% if not column and history.data %}
    {% do scd.scd_refuse(
      '`' ~ history.name ~ '` has no column `' ~ name ~ '`. '
      ~ 'It has ' ~ history.data | map(attribute='name') | join(', ') ~ '.'
    ) %}
  {% endif %}
  {{ return(column or scd.scd_unseen_column(name)) }}
{% endmacro %}


{% macro scd_unseen_column(name) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {{ return({'name': name, 'quoted': scd.scd_quote(name), 'type': scd.scd_type('unknown')}) }}
{% endmacro %}
