# What the settings under meta.scd must record.

updated_at_precision:
  config: {meta: {scd: {updated_at_precision: 0}}}
  runs:
    - [[1, a, "2026-01-01 10:00:00.1"]]
    - [[1, a, "2026-01-01 10:00:00.9"]]
    - [[1, b, "2026-01-01 10:00:01.9"]]
  expect: [[1, a, "2026-01-01 10:00:00", "2026-01-01 10:00:01"], [1, b, "2026-01-01 10:00:01", null]]

updated_at_timezone:
  config: {meta: {scd: {updated_at_timezone: Eastern Standard Time}}}
  runs: [[[1, a, "2026-01-01 10:00:00"]], [[1, b, "2026-07-01 10:00:00"]], same]
  expect: [[1, a, "2026-01-01 15:00:00", "2026-07-01 14:00:00"], [1, b, "2026-07-01 14:00:00", null]]

check_except:
  strategy: check
  config: {check_cols: all, meta: {scd: {check_except: [u]}}}
  runs: [[[1, a, d1]], [[1, a, d2]], [[1, b, d2]]]
  expect: [[1, a, run1, run3], [1, b, run3, null]]

overwrite:
  strategy: check
  config: {meta: {scd: {overwrite: [u]}}}
  select: [v, u, dbt_valid_from, dbt_valid_to]
  runs: [[[1, a, d1]], [[1, b, d2]], [[1, b, d3]]]
  expect: [[a, d1, run1, run2], [b, d3, run2, null]]

first_valid_from:
  config: {meta: {scd: {first_valid_from: "1900-01-01"}}}
  runs: [[[1, a, d1]], [[1, b, d2], [2, c, d2]], same]
  expect: [[1, a, "1900-01-01", d2], [1, b, d2, null], [2, c, "1900-01-01", null]]

deleted_when:
  config: {hard_deletes: invalidate, meta: {scd: {deleted_when: "v = 'gone'"}}}
  runs: [[[1, a, d1], [2, b, d1]], [[2, gone, d3], [3, gone, d3]], same]
  expect: [[1, a, d1, null], [2, b, d1, d3]]

delete_scope:
  config: {hard_deletes: invalidate, meta: {scd: {delete_scope: [v]}}}
  runs: [[[1, east, d1], [2, east, d1], [3, west, d1]], [[1, east, d1]], same]
  expect: [[1, east, d1, null], [2, east, d1, run2], [3, west, d1, null]]

max_delete_ratio:
  config: {hard_deletes: invalidate, meta: {scd: {max_delete_ratio: 0.5}}}
  runs:
    - [[1, a, d1], [2, a, d1], [3, a, d1]]
    - {rows: [[1, b, d2]], fails: [max_delete_ratio]}
    - {rows: [], config: {meta: {scd: {max_delete_ratio: 1}}}}
  expect: [[1, a, d1, run3], [2, a, d1, run3], [3, a, d1, run3]]

max_change_ratio:
  config: {meta: {scd: {max_change_ratio: 0.5}}}
  runs:
    - [[1, a, d1], [2, a, d1]]
    - {rows: [[1, b, d2], [2, b, d2], [3, a, d2]], fails: [2 of 2 live keys a new version, max_change_ratio]}
    - [[1, b, d2], [2, a, d1]]
  expect: [[1, a, d1, d2], [1, b, d2, null], [2, a, d1, null]]

max_change_ratio_counts_a_logs_keys_once:
  config: {meta: {scd: {on_duplicate_key: versions, max_change_ratio: 0.5}}}
  runs:
    - [[1, a, d1], [2, a, d1], [2, b, d2]]
    - {rows: [[1, b, d3], [2, c, d3]], fails: [2 of 2 live keys a new version]}
    - [[1, b, d3], [1, c, d4]]
  expect: [[1, a, d1, d3], [1, b, d3, d4], [1, c, d4, null], [2, a, d1, d2], [2, b, d2, null]]

max_change_ratio_judges_each_extract:
  strategy: check
  config: {meta: {scd: {extract_time: u, max_change_ratio: 0.5}}}
  runs:
    - [[1, a, d1], [2, a, d1]]
    - [[1, b, d2], [2, a, d2], [1, b, d3], [2, b, d3]]
    - {rows: [[1, c, d4], [2, c, d4]], fails: [2 of 2 live keys a new version, extract of 2026-01-04]}
  expect: [[1, a, d1, d2], [1, b, d2, null], [2, a, d1, d3], [2, b, d3, null]]

duplicates_keep_the_latest:
  config: {meta: {scd: {on_duplicate_key: latest}}}
  runs:
    - [[1, a, d1], [1, b, d2], [1, b, d2]]
    - {rows: [[1, c, d3], [1, d, d3]], fails: [duplicate]}
  expect: [[1, b, d2, null]]

duplicates_are_versions:
  config: {meta: {scd: {on_duplicate_key: versions}}}
  runs: [[[1, b, d2], [1, a, d1]], [[1, a, d1], [1, b, d2], [1, d, d4], [1, c, d3]], same]
  expect: [[1, a, d1, d2], [1, b, d2, d3], [1, c, d3, d4], [1, d, d4, null]]

dated_extracts_are_replayed:
  strategy: check
  config: {hard_deletes: invalidate, meta: {scd: {extract_time: u}}}
  runs:
    - [[1, a, d1], [2, x, d1], [1, a, d2], [1, b, d3], [2, x, d3]]
    - [[1, a, d1], [2, x, d1], [1, a, d2], [1, b, d3], [2, x, d3], [2, x, d4], [1, b, d5], [2, y, d5]]
    - same
  expect: [[1, a, d1, d3], [1, b, d3, d4], [1, b, d5, null], [2, x, d1, d2], [2, x, d3, d5], [2, y, d5, null]]

dry_run_writes_nothing:
  runs: [[[1, a, d1]], {rows: [[1, b, d2]], flags: [--vars, "{scd_dry_run: true}"]}]
  expect: [[1, a, d1, null]]

misspelt_setting:
  config: {meta: {scd: {check_exept: [u]}}}
  runs: [{rows: [[1, a, d1]], fails: [check_exept, check_except]}]
  expect: no table
