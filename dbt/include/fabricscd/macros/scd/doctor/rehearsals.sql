{#
  The tiny snapshots that `scd_doctor` plays. Each has a `name`, which docs/doctor.md lists, and

    config   beyond the timestamp strategy, with deletes, on a table of `id`, `word` and `stamp`
    runs     for each, the table's `rows`, where a number is a day of January 2001, and any further `config`.
             `size` is the length of `word`
    history  the versions at the end, as `scd_doctor_history` writes them
#}
{% macro scd_rehearsals() %}
  {% set first = {'rows': [(1, 'a', 1), (2, 'b', 1), (none, 'n', 1)]} %}
  {% set second = {'rows': [(1, 'c', 2), (3, 'd', 2), (none, 'n', 1)]} %}
  {% set changed = '1 a 1-2, 1 c 2-, 2 b 1-now, 3 d 2-, NULL n 1-' %}
  {% set check = {'strategy': 'check', 'check_cols': ['word'], 'updated_at': none} %}
  {{ return([
    {'name': 'a first load', 'config': {'cluster_by': 'id'}, 'runs': [first],
      'history': '1 a 1-, 2 b 1-, NULL n 1-'},
    {'name': 'a run with changes', 'config': {}, 'runs': [first, second, second], 'history': changed},
    {'name': 'a run that reads its query once', 'config': {'meta': {'scd': {'on_duplicate_key': 'latest'}}},
      'runs': [first, {'rows': second.rows + [(1, 'old', 1)]}], 'history': changed},
    {'name': 'a run with lookback', 'config': {'meta': {'scd': {'lookback': '1 day'}}},
      'runs': [first, second], 'history': changed},
    {'name': 'a run that widens a column and moves the sentinel', 'config': {'dbt_valid_to_current': "'9999-12-31'"},
      'runs': [first, dict(second, size=9, config={'dbt_valid_to_current': none})], 'history': changed},
    {'name': 'a run with a journal', 'config': {'meta': {'scd': {'journal': true}}},
      'runs': [first, second], 'history': changed ~ '; run 1 of 3 versions, run 2 of 5 versions'},
    {'name': 'extracts out of order', 'config': dict(check, meta={'scd': {'extract_time': 'stamp'}}),
      'runs': [
        {'rows': [(1, 'a', 1), (2, 'b', 1), (1, 'c', 3), (2, 'b', 3), (1, 'd', 4)]},
        {'rows': [(1, 'd', 2), (2, 'b', 2), (1, 'd', 3), (2, 'b', 3)]},
      ],
      'history': '1 a 1-2, 1 d 2-, 2 b 1-4; run 1 of 4 versions, run 2 of 3 versions'},
    {'name': 'a change log out of order',
      'config': {'hard_deletes': 'ignore', 'meta': {'scd': {'on_duplicate_key': 'versions'}}},
      'runs': [{'rows': [(1, 'a', 1), (1, 'c', 3)]}, {'rows': [(1, 'b', 2)]}],
      'history': '1 a 1-2, 1 b 2-3, 1 c 3-; run 1 of 2 versions, run 2 of 3 versions'},
  ]) }}
{% endmacro %}
