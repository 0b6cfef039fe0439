{% macro scd_default_settings() %}
  {{ return({
    'updated_at_precision': none, 'updated_at_timezone': none, 'check_except': [], 'overwrite': [],
    'first_valid_from': none, 'deleted_when': none, 'delete_scope': [], 'max_delete_ratio': none,
    'on_duplicate_key': 'error', 'order_by': [], 'extract_time': none, 'lookback': none, 'renamed': {},
    'journal': none, 'sequence_by': [], 'carry_forward': [], 'truncated_when': none, 'extract_version': none,
    'max_change_ratio': none, 'max_quiet': none,
  }) }}
{% endmacro %}


{# The settings under `meta.scd`, each checked on its own, and with its default. `inherited` names those that are. #}
{% macro scd_settings(node) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set settings, meta = scd.scd_default_settings(), node.config.get('meta') or {} %}
  {# dbt gives every node a `lookback` of 1, for microbatches. #}
  {% for name in ['scd'] + settings | list if name in settings and name in meta
      or name in node.config and (name, node.config.get(name)) not in [('lookback', 1), ('lookback', none)] %}
    {% do scd.scd_refuse_config(
      '`' ~ name ~ '` is in the wrong place, where it would do nothing. Settings go under `meta: {scd: {...}}`.'
    ) %}
  {% endfor %}

  {% set given = scd.scd_given_settings(node) %}
  {% for name, value in given['values'].items() %}
    {% if name not in settings %}
      {% do scd.scd_refuse_config(
        'Unknown setting `' ~ name ~ '` under `meta.scd` of `' ~ node.name ~ '`. The settings are '
        ~ settings | join(', ') ~ '.'
      ) %}
    {% elif value is not none %}
      {% do settings.update({name: scd.scd_read_setting(name, value)}) %}
    {% endif %}
  {% endfor %}
  {{ return(dict(settings, inherited=given.inherited)) }}
{% endmacro %}


{# Whether the source holds many states of each key: dated extracts, or a change log. #}
{% macro scd_is_backfill(settings) %}
  {{ return(settings.extract_time is not none or settings.on_duplicate_key == 'versions') }}
{% endmacro %}


{# Numbers may come as text, from `env_var` for one. `lookback` becomes a number of hours. #}
{% macro scd_read_setting(name, value) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% if (name, value) == ('carry_forward', 'all') %}
    {{ return(value) }}
  {% elif name in ('check_except', 'overwrite', 'delete_scope', 'order_by', 'sequence_by', 'carry_forward') %}
    {% if value is mapping or value is not iterable or scd.scd_as_list(value) | reject('string') | list %}
      {% do scd.scd_refuse_config('`' ~ name ~ '` must be a list of column names, not ' ~ value ~ '.') %}
    {% endif %}
    {{ return(scd.scd_as_list(value)) }}
  {% elif name == 'renamed' %}
    {{ return(scd.scd_read_renamed(value)) }}
  {% elif name == 'first_valid_from' %}
    {{ return(scd.scd_read_time(name, value)) }}
  {% elif name == 'max_quiet' %}
    {{ return(scd.scd_read_span(value) or scd.scd_refuse_config(
      '`max_quiet` must be a span of time, such as `3 days`, not `' ~ value ~ '`.'
    )) }}
  {% endif %}

  {% set text = value | string | trim %}
  {% set ratio = ['0?\\.\\d+|0|1(\\.0*)?|\\d(\\.\\d+)?e-\\d+', 'a number from 0 to 1'] %}
  {% set pattern, expected = {
    'updated_at_precision': ['[0-6]', 'a whole number from 0 to 6'],
    'max_delete_ratio': ratio,
    'max_change_ratio': ratio,
    'journal': ['(?i)true|false', 'true or false'],
    'on_duplicate_key': ['error|latest|versions', 'error, latest or versions'],
    'updated_at_timezone': ['[\\w .()+-]+', 'the name of a Windows time zone, such as Eastern Standard Time'],
    'lookback': ['(?i)[0-9]{1,5} *(hour|day)s?', 'a number of hours or days, such as `3 days`'],
  }.get(name, [none, 'text']) %}
  {% if not (modules.re.fullmatch(pattern, text) if pattern else value is string and text) %}
    {% do scd.scd_refuse_config('`' ~ name ~ '` must be ' ~ expected ~ ', not `' ~ text ~ '`.') %}
  {% elif name == 'journal' %}
    {{ return(text | lower == 'true') }}
  {% elif name == 'lookback' %}
    {% set hours = modules.re.sub('\\D', '', text) | int * (24 if 'day' in text | lower else 1) %}
    {{ return(hours if hours >= 24 else scd.scd_refuse_config(
      '`lookback` must be at least 1 day, since an `updated_at` in local time can lie that far ahead of its run.'
    )) }}
  {% endif %}
  {{ return(text | int if name == 'updated_at_precision' else text | float if name.endswith('_ratio') else text) }}
{% endmacro %}


{# With a name on both sides, a second run could not tell that the first had done the work. #}
{% macro scd_read_renamed(value) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set names = value.keys() | list + value.values() | list if value is mapping else [none] %}
  {% if names | reject('string') | list %}
    {% do scd.scd_refuse_config(
      '`renamed` must map old column names to new ones, as in {city: town}, not ' ~ value ~ '.'
    ) %}
  {% endif %}
  {% for name in names if names.count(name) > 1 %}
    {% do scd.scd_refuse_config(
      '`renamed` holds `' ~ name ~ '` twice. Take one step at a time, and remove it when done.'
    ) %}
  {% endfor %}
  {{ return(value) }}
{% endmacro %}


{# A date or a UTC time that a user gives as `name`, as text with six digits. #}
{% macro scd_read_time(name, value) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set text = value | string | trim | upper %}
  {% set year = text.strip("'")[:4] | int %}
  {% set is_leap = year % 4 == 0 and (year % 100 != 0 or year % 400 == 0) %}
  {% set no_such_day = '02-3|(0[469]|11)-31' ~ ('' if is_leap else '|02-29') %}
  {% set date = '(?!0000)\\d{4}-(?!' ~ no_such_day ~ ')(0[1-9]|1[0-2])-(0[1-9]|[12]\\d|3[01])' %}
  {% set time = '[T ]([01]\\d|2[0-3]):[0-5]\\d(:[0-5]\\d(\\.\\d+)?)?(Z|\\+00:00)?' %}
  {% if not modules.re.fullmatch("'?" ~ date ~ '(' ~ time ~ ")?'?", text) %}
    {% do scd.scd_refuse_config(
      '`' ~ name ~ '` must be a date or a UTC time, such as 2026-01-31, not `' ~ value ~ '`.'
    ) %}
  {% endif %}
  {{ return(scd.scd_time_text(modules.re.sub("'|Z|\\+00:00", '', text).replace('T', ' '))) }}
{% endmacro %}


{# A span such as `3 days`, as its `number`, its `unit` and its `text`. None for anything else. #}
{% macro scd_read_span(value) %}
  {% set text = value | string | trim | lower %}
  {% set found = modules.re.fullmatch('([1-9][0-9]{0,3}) *(hour|day|week|month|year)s?', text) %}
  {{ return(found and {'number': found[1] | int, 'unit': found[2], 'text': text}) }}
{% endmacro %}
