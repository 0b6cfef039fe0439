{# Converting a value from its `old` type to a `new` one, and telling whether that keeps it. #}

{# The `sql` of the converted value, and a condition that it `is_exact`. That is none if only NULL converts. #}
{% macro fabricscd_conversion(value, old, new) %}
  {% set families = [old.family, new.family] %}
  {% set converted = 'try_cast(' ~ value ~ ' as ' ~ new.sql ~ ')' %}
  {% set back = 'try_cast(' ~ converted ~ ' as ' ~ old.sql ~ ')' %}
  {% set as_bytes = ('tinyint', 'smallint', 'int', 'bigint', 'uniqueidentifier') %}
  {% if old.family == 'text' and new.family == 'moment' %}
    {{ return(fabricscd_time_from_text(value, old, new)) }}
  {% elif old.family == 'text' %}
    {% set test = fabricscd_plain_text_sql('ltrim(rtrim(' ~ value ~ '))', new) %}
    {% set is_exact = test and converted ~ ' is not null and ' ~ test %}
  {% elif 'binary' in families and (old.name in as_bytes or new.name in as_bytes) %}
    {% set is_exact = back ~ ' = ' ~ value ~ ' and datalength(' ~ back ~ ') = datalength(' ~ value ~ ')' %}
  {% elif old.family == new.family or families | sort == ['exact', 'float']
      or new.family == 'text' and old.family not in ('binary', 'other') %}
    {% set is_exact = back ~ ' = ' ~ value %}
  {% endif %}
  {{ return({
    'sql': dbt.scd_convert_sql(value, old, new) if is_exact and old.family != 'float' else converted if is_exact
      else dbt.scd_null_sql(new),
    'is_exact': is_exact or none,
  }) }}
{% endmacro %}


{# True if `text` spells a value of `type` plainly, so that a cast drops nothing. None if no text does. #}
{% macro fabricscd_plain_text_sql(text, type) %}
  {% set number = [
    "{0} not like '%[^-.0-9]%'", "{0} like '%[0-9]'", "{0} not like '0[0-9]%'", "{0} not like '-0[0-9]%'",
  ] %}
  {% set within_scale = "(charindex('.', {0}) = 0"
    ~ " or substring({0}, charindex('.', {0}) + {1} + 1, 99) not like '%[1-9]%')" %}
  {% set tests = ["{0} in ('0', '1')"] if type.name == 'bit' else {
    'exact': number + [within_scale],
    'float': number + ["len(replace(replace({0}, '-', ''), '.', '')) <= " ~ (15 if type.name == 'float' else 6)],
    'time': ["{0} like '[0-9][0-9]:[0-9][0-9]%'", "{0} not like '%[^0-9:.]%'", within_scale],
    'uuid': ['len({0}) = 36'],
  }.get(type.family) %}
  {{ return(tests and (tests | join(' and ')).format(text, type.scale)) }}
{% endmacro %}


{# ISO text. Only a datetimeoffset keeps an offset other than UTC's. #}
{% macro fabricscd_time_from_text(value, old, new) %}
  {% set parsed = dbt.scd_parse_time_sql(value, false) %}
  {% set converted = 'cast(' ~ parsed ~ ' as ' ~ new.sql ~ ')' %}
  {% set back = 'try_cast(try_cast(' ~ parsed ~ ' as ' ~ new.sql ~ ') as datetimeoffset)' %}
  {{ return({
    'sql': converted, 'is_exact': back ~ ' = ' ~ parsed ~ ' and ' ~ dbt.scd_nanoseconds_sql(value, old) ~ ' = 0',
  }) }}
{% endmacro %}


{# True for a row whose `column` would not keep its value in `type`. #}
{% macro fabricscd_misfit_sql(column, type) %}
  {% set is_exact = fabricscd_conversion(column.quoted, fabricscd_type_of(column), type).is_exact %}
  {{ return(
    column.quoted ~ ' is not null' ~ (' and case when ' ~ is_exact ~ ' then 0 else 1 end = 1' if is_exact else '')
  ) }}
{% endmacro %}


{# The keys of those `conditions` that some row of `relation` meets. Without any, nothing is sent. #}
{% macro fabricscd_conditions_met(relation, conditions) %}
  {% set flags, met = [], [] %}
  {% for condition in conditions.values() %}
    {% do flags.append('max(case when ' ~ condition ~ ' then 1 else 0 end) as c' ~ loop.index) %}
  {% endfor %}
  {% set query = 'select ' ~ flags | join(',\n  ') ~ '\nfrom ' ~ relation.render() ~ ' ' ~ fabricscd_option_sql() %}
  {% set found = run_query(query).rows[0] if conditions else none %}
  {% for key in conditions %}
    {% do met.append(key) if found[loop.index0] %}
  {% endfor %}
  {{ return(met) }}
{% endmacro %}


{% macro fabricscd_type_of(column) %}
  {% set size = column.numeric_precision if column.is_numeric() else column.char_size %}
  {{ return(dbt.scd_type(column.dtype, size, column.numeric_scale, column.collation_name)) }}
{% endmacro %}
