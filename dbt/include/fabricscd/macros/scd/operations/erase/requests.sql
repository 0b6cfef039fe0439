{#
  The keys to erase go into a #temp table, with a column `scd__given1` and so on for each part. The *requests* are that
  `table`, the `types` of its columns, and the `total` of its rows.
#}

{# One key, sent as parameters, which neither dbt's log nor the warehouse's keeps. #}
{% macro scd_request_key(history, work_table, key) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set values = scd.scd_key_argument(history, key) %}
  {% set type = scd.scd_storable_type(history.probe, scd.scd_type('nvarchar', 2000)) %}
  {% set columns, marks, texts = [], [], [] %}
  {% for part, value in zip(history.key, values) %}
    {% do scd.scd_check_given_value('key', part, value) %}
    {% do scd.scd_refuse('`key` takes at most 2,000 characters for each part.') if value | string | length > 2000 %}
    {% do columns.append('cast(null as ' ~ type.sql ~ ') as scd__given' ~ loop.index) %}
    {% do marks.append('null' if value is none else '?') %}
    {% do texts.append((value | int if value is boolean else value) | string) if value is not none %}
  {% endfor %}
  {% do scd.scd_make_requests(history, work_table, columns | join(', '), '(select 1 as one) as nothing where 1 = 0') %}
  {% do adapter.add_query(
    'insert into ' ~ work_table ~ ' values (' ~ marks | join(', ') ~ ');', auto_begin=false, bindings=texts or none
  ) %}
  {{ return(scd.scd_checked_requests(history, 'key', work_table, [type] * values | length)) }}
{% endmacro %}


{# The keys in a table. A row that is blank in every part, as files often end in, asks for nothing. #}
{% macro scd_request_keys(history, work_table, keys) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set table = scd.scd_requests_table(keys) %}
  {% set columns = scd.scd_columns_of(history.probe, [table])[0]
    or scd.scd_refuse('There is no table ' ~ table.label ~ '.') %}
  {% set values, types, filled = [], [], [] %}
  {% for part in scd.scd_key_among(history, columns, table.label) %}
    {% set text = scd.scd_as_text_sql(part.sql, part.type) %}
    {% set is_trimmed = part.type.family == 'text' and history.key[loop.index0].type.family != 'text' %}
    {% set value = 'nullif(ltrim(rtrim(' ~ text ~ ")), '')" if is_trimmed else part.sql %}
    {% do values.append(value ~ ' as scd__given' ~ loop.index) %}
    {% do types.append(part.type) %}
    {% do filled.append(text ~ " <> ''") %}
  {% endfor %}
  {% do scd.scd_make_requests(
    history, work_table, 'distinct ' ~ values | join(', '), table.table ~ ' where ' ~ filled | join(' or ')
  ) %}
  {{ return(scd.scd_checked_requests(history, 'keys', work_table, types)) }}
{% endmacro %}


{% macro scd_requests_table(keys) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set text, name, parts = keys | string | trim, scd.scd_name_pattern(), [] %}
  {% if keys is not string or not modules.re.fullmatch(name ~ '(\\.' ~ name ~ '){1,2}', scd.scd_mask_sql(text)) %}
    {% do scd.scd_refuse('`keys` must name a table, as in `privacy.erasure_requests`.') %}
  {% endif %}
  {% for found in modules.re.finditer(name, scd.scd_mask_sql(text)) %}
    {% do parts.append(scd.scd_unquote_name(text[found.start():found.end()])) %}
  {% endfor %}
  {{ return(scd.scd_table_names(*([target.database] + parts)[-3:])) }}
{% endmacro %}


{# The history's key over other `columns`, which are those of `place`. #}
{% macro scd_key_among(history, columns, place) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set parts = [] %}
  {% for column in history.data if scd.scd_is_in_key(history, column)
      and not scd.scd_find_alias(history, column.name, columns) %}
    {% do scd.scd_refuse(
      place ~ ' has no column `' ~ column.name ~ '`, which is in the key of `' ~ history.name ~ '`.'
    ) %}
  {% endfor %}
  {% for part in history.key %}
    {% set column = part.column and scd.scd_find_alias(history, part.name, columns) %}
    {% do parts.append(dict(part, sql=column.quoted, type=column.type) if column else part) %}
  {% endfor %}
  {{ return(parts) }}
{% endmacro %}


{% macro scd_make_requests(history, work_table, columns, rest) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% do scd.scd_fetch(
    scd.scd_use_sql(history.database) ~ '\ndrop table if exists ' ~ work_table ~ ';\n'
    ~ scd.scd_create_table_sql(history.probe, work_table, '', columns, rest) ~ '\nselect 1 as made;'
  ) %}
{% endmacro %}


{% macro scd_checked_requests(history, argument, work_table, types) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set counts = [] %}
  {% for part, type in zip(history.key, types) %}
    {% set given = 'scd__given' ~ loop.index %}
    {% set value = scd.scd_in_one_type(history.probe, part, {'sql': given, 'type': type})[1] %}
    {% set is_misfit = given ~ ' is not null and ' ~ value.sql ~ ' is null' %}
    {% do counts.append(scd.scd_count_where_sql(is_misfit) ~ ' as misfits' ~ loop.index) %}
  {% endfor %}
  {% set row = scd.scd_fetch('select count_big(*) as total, ' ~ counts | join(', ') ~ ' from ' ~ work_table ~ ';')[0] %}
  {% for part in history.key %}
    {% do scd.scd_refuse(
      '`' ~ argument ~ '` ' ~ ('is' if argument == 'key' else 'holds text that is') ~ ' no value of `' ~ part.name
      ~ '`, which is ' ~ part.type.sql ~ '.'
    ) if row['misfits' ~ loop.index] %}
  {% endfor %}
  {{ return({'table': work_table, 'types': types, 'total': row['total'] | int}) }}
{% endmacro %}
