{# SQL that converts, spells and compares values of a known type. #}

{% macro scd_convert_sql(value, old, new) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set is_recollated = old.collation and new.collation and new.collation != old.collation %}
  {% if old.id == new.id %}
    {{ return(value) }}
  {% elif new.sql == 'datetime2(6)' and old.family == 'moment' %}
    {{ return(scd.scd_instant_sql(value, old)) }}
  {% elif old.family in ('moment', 'time') and old.scale == 7 and new.scale == 6 %}
    {% set value = scd.scd_cut_digits_sql(value, 6) %}
  {% elif new.family == 'text' and old.family == 'exact' %}
    {% set value = scd.scd_as_text_sql(value, old) %}
  {% elif old.name[0] == 'n' and new.name[0] != 'n' and is_recollated %}
    {# The cast goes to the code page of the collation that the value has. #}
    {{ return('cast(' ~ value ~ ' collate ' ~ new.collation ~ ' as ' ~ new.sql ~ ')') }}
  {% endif %}
  {% set value = 'cast(' ~ value ~ ' as ' ~ new.sql ~ ')' %}
  {{ return(value ~ ' collate ' ~ new.collation if is_recollated else value) }}
{% endmacro %}


{# Text that differs whenever the values do. A plain cast drops digits of floats, money and datetime. #}
{% macro scd_as_text_sql(value, type) %}
  {% if type.family == 'text' %}
    {{ return(value) }}
  {% elif type.family == 'binary' %}
    {{ return('convert(varchar(max), cast(' ~ value ~ ' as varbinary(max)), 2)') }}
  {% elif type.family == 'float' %}
    {{ return('convert(varchar(30), cast(' ~ value ~ ' as float), 3)') }}
  {% endif %}
  {% set exact = {
    'money': 'decimal(19,4)', 'smallmoney': 'decimal(19,4)',
    'datetime': 'datetime2(6)', 'smalldatetime': 'datetime2(6)',
  }.get(type.name) %}
  {{ return('cast(' ~ ('cast(' ~ value ~ ' as ' ~ exact ~ ')' if exact else value) ~ ' as varchar(41))') }}
{% endmacro %}


{# True if `value` is not one of `type`, so that a cast would change it. Too many whole digits fail by themselves. #}
{% macro scd_misfit_sql(value, type) %}
  {# Babelfish drops the cast of a bare decimal column. #}
  {% set value = '-' ~ value if type.name == 'decimal' else value %}
  {% set cast = 'cast(' ~ value ~ ' as ' ~ type.sql ~ ')' %}
  {% set has_length = type.family in ('text', 'binary') %}
  {{ return('datalength(' ~ value ~ ') <> datalength(' ~ cast ~ ')' if has_length else value ~ ' <> ' ~ cast) }}
{% endmacro %}


{# True if two values are exactly alike or both NULL. `=` ignores padding, offsets and maybe case. #}
{% macro scd_same_sql(left, right, type) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set tests = [(scd.scd_binary_text_sql(left, type) if type.family == 'text' else left) ~ ' = ' ~ right] %}
  {% if type.name in ('varchar', 'nvarchar', 'varbinary') %}
    {% do tests.append('datalength(' ~ left ~ ') = datalength(' ~ right ~ ')') %}
  {% elif type.name == 'datetimeoffset' %}
    {% do tests.append('datepart(tzoffset, ' ~ left ~ ') = datepart(tzoffset, ' ~ right ~ ')') %}
  {% endif %}
  {{ return('(' ~ tests | join(' and ') ~ ' or ' ~ left ~ ' is null and ' ~ right ~ ' is null)') }}
{% endmacro %}


{#
  True if two key parts are equal or both NULL. The first test gives a hash join an equality to use,
  and the second keeps NULL apart from the filler.
#}
{% macro scd_matches_sql(left, right, type) %}
  {% set exactly = '(' ~ left ~ ' = ' ~ right ~ ' or ' ~ left ~ ' is null and ' ~ right ~ ' is null)' %}
  {% if type.family == 'other' %}
    {{ return(exactly) }}
  {% endif %}
  {% set filler = (dbt if dbt.scd_quote else fabricscd).scd_filler_sql(type) %}
  {% set filled = 'coalesce(' ~ left ~ ', ' ~ filler ~ ') = coalesce(' ~ right ~ ', ' ~ filler ~ ')' %}
  {{ return(filled ~ '\n        and ' ~ exactly) }}
{% endmacro %}


{# Some value of `type`, to stand in for NULL. #}
{% macro scd_filler_sql(type) %}
  {% set filler = {
    'text': "''", 'binary': '0x00', 'moment': "'2000-01-01'", 'time': "'00:00:00'",
    'uuid': "'00000000-0000-0000-0000-000000000000'",
  }.get(type.family, '0') %}
  {{ return(filler if type.name in ('int', 'bigint', 'varchar') else 'cast(' ~ filler ~ ' as ' ~ type.sql ~ ')') }}
{% endmacro %}


{# `scd_same_sql` for all `columns` of two aliases. #}
{% macro scd_all_same_sql(columns, left, right) %}
  {% set tests = [] %}
  {% for column in columns %}
    {% do tests.append(column.same.format(left ~ '.' ~ column.alias, right ~ '.' ~ column.alias)) %}
  {% endfor %}
  {{ return(tests | join('\n                and ') or '1 = 1') }}
{% endmacro %}


{# `scd_matches_sql` for all `parts` of two aliases. Those that `nullable` leaves out need only `=`. #}
{% macro scd_all_match_sql(parts, left, right, nullable=none) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set tests = [] %}
  {% for part in parts %}
    {% set a, b = left ~ '.' ~ part.alias, right ~ '.' ~ part.alias %}
    {% set may_be_null = nullable is none or part in nullable %}
    {% do tests.append(scd.scd_matches_sql(a, b, part.type) if may_be_null else a ~ ' = ' ~ b) %}
  {% endfor %}
  {{ return(tests | join('\n        and ')) }}
{% endmacro %}


{# A column as {sql, type}, in a type that can be compared. #}
{% macro scd_comparable(probe, column) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set type = scd.scd_storable_type(probe, column.type) if column.type.family == 'other' else column.type %}
  {{ return({'sql': scd.scd_convert_sql(column.quoted, column.type, type), 'type': type}) }}
{% endmacro %}


{# Out of a derived table, text of the default collation would conflict with that of another. #}
{% macro scd_null_sql(type) %}
  {{ return('cast(null as ' ~ type.sql ~ ')' ~ (' collate ' ~ type.collation if type.collation else '')) }}
{% endmacro %}


{# An item of a select list: `value` in the `new` type, or NULL if there is none. #}
{% macro scd_value_as_sql(value, old, new, name) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {{ return(scd.scd_named_sql(scd.scd_convert_sql(value, old, new) if value else scd.scd_null_sql(new), name)) }}
{% endmacro %}


{#
  An int that is NULL, unless `condition` holds: then the query fails, and the error quotes `message` and the SQL
  `detail`. A query has no other way to raise an error, and a check made beforehand would not reach a view.
#}
{% macro scd_fail_if_sql(condition, message, detail) -%}
cast(case when {{ condition }}
            then concat('{{ message.replace("'", "''") }}', {{ detail }}) end as int)
{%- endmacro %}
