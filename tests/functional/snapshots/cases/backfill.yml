# What late.yml leaves out: the result line, refusals, changes of config, and histories from before the journal.

result_line_tells_what_became_of_each_extract:
  strategy: check
  config: {hard_deletes: invalidate, meta: {scd: {extract_time: u}}}
  runs:
    - [[1, a, d1], [1, a, d3], [2, x, d3], [1, b, d5], [1, b, d7]]
    - rows: [[1, a, d1], [1, z, d2], [1, a, d3], [1, c, d5], [1, b, d8]]
      flags: [--vars, "{scd_dry_run: true}"]
      says: ['dry run.* extracts: 3 applied \(1 late, 1 corrected\), 1 already known, 1 incomplete.*; 2 versions restated']
      warns: ["scd_replace_extract: '2026-01-03'"]
    - {rows: [[1, a, d3]], flags: [--vars, "{scd_replace_extract: 2026-01-03}"], says: [1 corrected]}
  expect: [[1, a, d1, d5], [1, b, d5, null]]

result_line_tells_what_became_of_each_row:
  config: {meta: {scd: {on_duplicate_key: versions}}}
  runs:
    - [[1, a, d1], [1, b, d3]]
    - {rows: [[1, a, d1], [1, z, d2], [1, c, d3], [1, d, d4]], says: ['rows: 3 applied \(1 late, 1 corrected\), 1 already known; 2 versions']}
    - {rows: [[1, e, "2090-01-01"]], fails: [more than a day in the future, id = 1]}
    - {rows: [[1, e, d5], [1, f, d5]], fails: [duplicate, order_by]}
    - {rows: [[1, e, d5]], config: {meta: {scd: {on_duplicate_key: versions, updated_at_precision: 0}}}, fails: [precision has changed]}
    - {config: {hard_deletes: invalidate}, fails: [needs `deleted_when`]}
  expect: [[1, a, d1, d2], [1, z, d2, d3], [1, c, d3, d4], [1, d, d4, null]]

id_stays_when_its_start_moves:
  strategy: check
  config: {meta: {scd: {extract_time: u}}}
  select: [v, dbt_valid_from, dbt_valid_to, kept]
  runs:
    - [[1, a, d5]]
    - [[1, a, d1]]
    - [[1, b, d3]]
    - before:
        - alter table {snapshot} add kept int null
        - update {snapshot} set kept = 1 where dbt_scd_id = convert(varchar(32), hashbytes('MD5', concat('1|', cast('2026-01-05' as datetime2(6)))), 2)
  expect: [[a, d1, d3, 1], [b, d3, d5, null], [a, d5, null, null]]

extract_that_collapses:
  strategy: check
  config: {hard_deletes: invalidate, meta: {scd: {extract_time: u}}}
  query: >-
    select id * 100 + tens * 10 + ones as id, v, u from {source}
    cross join (values (0), (1), (2), (3), (4), (5), (6), (7), (8), (9)) as t (tens)
    cross join (values (0), (1), (2), (3), (4), (5), (6), (7), (8), (9)) as o (ones)
    where v = 'all' or tens + ones = 0
  select: [v]
  runs:
    - {rows: [[1, all, d1], [1, one, d2], [1, all, d3]], fails: [collapsed, 99 of 100 live keys, extract of 2026-01-02]}
  expect: no table

change_log_deletes_too_much:
  config: {hard_deletes: invalidate, meta: {scd: {on_duplicate_key: versions, deleted_when: "v = 'x'", max_delete_ratio: 0.5}}}
  runs:
    - [[1, a, d1], [2, a, d1]]
    - {rows: [[1, x, d2], [2, x, d2]], fails: [2 of 2 live keys]}
    - [[1, x, d2], [2, x, d2], [2, b, d3]]
  expect: [[1, a, d1, d2], [2, a, d1, d2], [2, b, d3, null]]

absence_starts_to_delete:
  strategy: check
  config: {meta: {scd: {extract_time: u}}}
  runs:
    - [[1, a, d1], [2, a, d1], [1, a, d2]]
    - {rows: [[1, a, d3]], config: {hard_deletes: new_record}}
  expect: [[1, a, d1, null], [2, a, d1, d3], [2, a, d3, null]]

narrower_check_merges_no_stored_versions:
  strategy: check
  columns: {id: int, v: varchar(20), u: datetime2(6), w: int}
  config: {check_cols: [v, w], meta: {scd: {extract_time: u}}}
  runs:
    - [[1, a, d1, 1], [1, a, d2, 2], [1, a, d5, 3]]
    - {rows: [[1, b, d7, 3], [1, z, "2025-12-31", 3]], config: {check_cols: [v]}}
  expect: [[1, z, "2025-12-31", d1], [1, a, d1, d2], [1, a, d2, d5], [1, a, d5, d7], [1, b, d7, null]]

journal_follows_the_columns:
  strategy: check
  config: {updated_at: u, meta: {scd: {on_duplicate_key: versions}}}
  select: [id, w, dbt_valid_from, dbt_valid_to]
  runs:
    - [[1, a, d1], [1, a, d5]]
    - rows: [[1, a longer value than before, d3, 7]]
      columns: {id: bigint, w: varchar(40), t: datetime2(6), added: int}
      config: {updated_at: t, check_cols: [w], meta: {scd: {on_duplicate_key: versions, renamed: {v: w, u: t}}}}
  expect: [[1, a, d1, d3], [1, a longer value than before, d3, d5], [1, a, d5, null]]

extracts_in_text_and_the_latest_row_of_each:
  columns: {id: int, v: varchar(20), u: datetime2(6), x: varchar(8), n: int}
  strategy: check
  config: {updated_at: u, meta: {scd: {extract_time: x, on_duplicate_key: latest, order_by: [n]}}}
  select: [v, x, dbt_valid_from, dbt_valid_to]
  runs:
    - [[1, a, d1, "20260101", 1], [1, a, d1, "20260105", 1]]
    - [[1, b, d2, "20260103", 2], [1, "no", d2, "20260103", 1], [1, "no", "2090-01-01", "20260103", 3]]
  expect: [[a, "20260101", d1, d2], [b, "20260103", d2, d5], [a, "20260105", d5, null]]

history_from_before_the_journal_counts_as_extracts:
  strategy: check
  config: {hard_deletes: invalidate}
  runs:
    - {rows: [[1, a, d1], [2, x, d1]], flags: [--vars, "{scd_clock: 2026-01-01}"]}
    - {rows: [[1, a, d5]], flags: [--vars, "{scd_clock: 2026-01-05}"]}
    - rows: [[1, a, d1], [2, x, d1], [1, b, d3], [2, y, d3]]
      config: {meta: {scd: {extract_time: u}}}
      says: ['1 applied \(1 late, 0 corrected\), 1 already known', start the journal]
  expect: [[1, a, d1, d3], [1, b, d3, d5], [1, a, d5, null], [2, x, d1, d3], [2, y, d3, d5]]

history_from_before_the_journal_counts_as_a_change_log:
  config: {hard_deletes: invalidate, meta: {scd: {deleted_when: "v = 'x'", first_valid_from: "1950-01-01"}}}
  runs:
    - [[1, a, d2]]
    - [[1, x, d6]]
    - rows: [[1, a, d2], [1, b, d4], [1, z, d1]]
      config: {meta: {scd: {deleted_when: "v = 'x'", first_valid_from: "1950-01-01", on_duplicate_key: versions}}}
  expect: [[1, z, "1950-01-01", d2], [1, a, d2, d4], [1, b, d4, d6]]

several_open_versions_end_with_the_next_extract:
  strategy: check
  config: {meta: {scd: {extract_time: u}}}
  runs:
    - [[1, a, d2]]
    - before: ["insert into {snapshot} values (1, 'twin', '2026-01-01', 'twin', '2026-01-01', '2026-01-01', null)"]
      rows: [[1, a, d3]]
    - {rows: [[1, b, "2026-01-01 12:00:00"]], fails: [overlap, scd_repair]}
  expect: [[1, twin, d1, d3], [1, a, d2, d3], [1, a, d3, null]]

marker_outlives_its_version:
  strategy: check
  config: {hard_deletes: new_record, meta: {scd: {extract_time: u}}}
  runs:
    - [[1, a, d1], [2, k, d1], [2, k, d2]]
    - {before: ["delete from {snapshot} where dbt_valid_to is not null"], rows: [[1, b, d4], [2, k, d4]], says: [1 returned]}
  expect: [[1, a, d2, d4], [1, b, d4, null], [2, k, d1, null]]
