{#
  A T-SQL type. `size` is a length (-1 for max) or a number of digits; `family` groups the types
  that one can widen into.
#}
{% macro scd_type(name, size=none, scale=none, collation=none) %}
  {% set name = 'decimal' if name == 'numeric' else name %}
  {% set family, size, scale = {
    'bit': ['exact', 1, 0], 'tinyint': ['exact', 3, 0], 'smallint': ['exact', 5, 0],
    'int': ['exact', 10, 0], 'bigint': ['exact', 19, 0], 'decimal': ['exact', size, scale],
    'smallmoney': ['exact', 10, 4], 'money': ['exact', 19, 4],
    'real': ['float', 24, none], 'float': ['float', 53, none],
    'char': ['text', size, none], 'varchar': ['text', size, none],
    'nchar': ['text', size, none], 'nvarchar': ['text', size, none],
    'binary': ['binary', size, none], 'varbinary': ['binary', size, none],
    'date': ['moment', none, 0], 'smalldatetime': ['moment', none, 0], 'datetime': ['moment', none, 6],
    'datetime2': ['moment', none, scale], 'datetimeoffset': ['moment', none, scale],
    'time': ['time', none, scale], 'uniqueidentifier': ['uuid', none, none],
  }.get(name, ['other', none, none]) %}
  {% if family in ('text', 'binary') %}
    {% set sql = name ~ '(' ~ ('max' if size == -1 else size) ~ ')' %}
  {% elif name == 'decimal' %}
    {% set sql = 'decimal(' ~ size ~ ',' ~ scale ~ ')' %}
  {% else %}
    {% set sql = name ~ '(' ~ scale ~ ')' if name in ('datetime2', 'datetimeoffset', 'time') else name %}
  {% endif %}
  {% set collation = collation if family == 'text' else none %}
  {{ return({
    'name': name, 'family': family, 'size': size, 'scale': scale, 'collation': collation,
    'sql': sql, 'id': sql ~ ' ' ~ collation,
  }) }}
{% endmacro %}


{# Columns from the rows of `sp_describe_first_result_set` or `scd_catalog_columns_sql`. #}
{% macro scd_read_columns(rows) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set types, columns = {}, [] %}
  {% for row in rows if row['name'] is not none %}
    {% set facts = (
      row['system_type_name'], row['max_length'], row['precision'], row['scale'], row['collation_name']
    ) %}
    {% if facts not in types %}
      {% set name, bytes = (facts[0] or 'unknown').split('(')[0] | lower, facts[1] | int %}
      {% set size = facts[2] | int if name in ('decimal', 'numeric')
        else bytes // 2 if name in ('nchar', 'nvarchar') else bytes %}
      {% do types.update({facts: scd.scd_type(name, size, facts[3] | int, facts[4])}) %}
    {% endif %}
    {% do columns.append({
      'name': row['name'], 'quoted': '"' ~ row['name'].replace('"', '""') ~ '"', 'type': types[facts],
      'nullable': row['is_nullable'] | int == 1, 'identity': row['is_identity_column'] | int == 1,
      'masked': row.get('is_masked') | int == 1,
    }) %}
  {% endfor %}
  {{ return(columns) }}
{% endmacro %}
