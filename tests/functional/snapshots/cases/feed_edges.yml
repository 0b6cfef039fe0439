# The rules for feeds and files, beside edits, operations and changes of config.

deferred_delete_gives_way_to_a_sooner_row:
  columns: &feed {id: int, v: varchar(20), u: datetime2(6), op: varchar(1), lsn: int}
  config: {hard_deletes: new_record, meta: {scd: {on_duplicate_key: versions, deleted_when: "op = 'D'"}}}
  select: [id, v, dbt_valid_from, dbt_valid_to, dbt_is_deleted]
  runs:
    - [[1, a, d1, I, 1], [2, a, d1, I, 1]]
    - {rows: [[1, a, d1, D, 2], [2, a, d1, D, 2]], says: [2 deleted, 2 deferred]}
    - {rows: [[1, a, d1, I, 1], [2, a, d1, I, 1], [2, b, d5, I, 3]], says: [2 already known]}
    - {rows: [[1, a, d1, D, 2], [2, a, d1, D, 2]], says: [0 applied]}
  expect: [[1, a, d1, run2, "False"], [1, a, run2, null, "True"], [2, a, d1, d5, "False"], [2, b, d5, null, "False"]]

delete_and_row_of_one_time_in_one_load:
  columns: *feed
  config: {hard_deletes: invalidate, meta: {scd: {on_duplicate_key: versions, deleted_when: "op = 'D'"}}}
  runs:
    - {rows: [[1, a, d1, I, 1], [1, a, d1, D, 2], [2, a, d1, D, 2]], warns: [deletes have the time of the rows]}
    - [[1, a, d1, I, 1], [2, b, d1, I, 1], [2, a, d1, D, 2]]
    - {rows: [[2, a, d1, D, 2]], says: [0 applied]}
  expect: [[2, b, d1, null]]

deferred_delete_outlasts_a_prune_and_an_undo:
  columns: *feed
  config: &log
    hard_deletes: invalidate
    meta: {scd: {on_duplicate_key: versions, order_by: [lsn], deleted_when: "op = 'D'"}}
  runs:
    - [[1, a, d1, I, 1], [1, b, d2, U, 2], [2, a, d1, I, 1]]
    - [[1, b, d2, D, 3]]
    - {before: [{scd_prune: {before: d5, apply: true}}], rows: [[1, c, d9, I, 4]]}
    - {before: [{scd_undo: {apply: true}}], rows: [[1, b, d2, U, 2], [1, b, d2, D, 3]], says: [0 applied]}
  expect: [[1, b, d2, run2], [2, a, d1, null]]

undated_delete_keeps_the_time_by_which_rows_are_stale:
  columns: *feed
  config: {hard_deletes: new_record, meta: {scd: {deleted_when: "op = 'D'"}}}
  select: [v, dbt_valid_from, dbt_valid_to, dbt_updated_at]
  runs: [[[1, a, d2, I, 1]], [[1, null, null, D, 2]], {rows: [[1, old, d1, I, 0]], says: [1 stale]}, [[1, b, d5, I, 3]]]
  expect: [[a, d2, run2, d2], [a, run2, run4, d2], [b, run4, null, d5]]

undated_delete_among_the_latest_rows:
  columns: *feed
  config: {hard_deletes: invalidate, meta: {scd: {on_duplicate_key: latest, deleted_when: "op = 'D'"}}}
  runs:
    - {rows: [[1, a, d1, I, 1], [1, null, null, D, 2]], fails: ['coalesce\(u, loaded_at\) as u']}
    - [[1, a, d1, I, 1]]
    - {rows: [[1, a, d1, I, 1], [1, null, null, D, 2]], fails: [no `updated_at`]}
  expect: [[1, a, d1, null]]

order_column_turns_into_text:
  columns: *feed
  config: *log
  runs:
    - [[1, a, d1, I, 9]]
    - columns: {id: int, v: varchar(20), u: datetime2(6), op: varchar(1), lsn: varchar(9)}
      rows: [[1, b, d1, U, "10"]]
      fails: [order_by, another order]
  expect: [[1, a, d1, null]]

log_moves_from_order_by_to_sequence_by:
  columns: *feed
  config: *log
  runs:
    - &landed [[1, a, d1, I, 1], [1, lost, d3, U, 2], [1, b, d3, U, 3], [1, c, "2026-01-02 12:00", U, 4]]
    - config: {meta: {scd: {on_duplicate_key: versions, sequence_by: [lsn], deleted_when: "op = 'D'"}}}
      says: [0 applied]
    - {rows: [[1, d, "2026-01-02 13:00", U, 5]], says: [1 moved to a later time]}
    - {rows: *landed, says: [0 applied]}
  expect: [[1, a, d1, "2026-01-02 12:00"], [1, c, "2026-01-02 12:00", d3], [1, d, d3, null]]

carry_forward_comes_and_goes_and_restates_nothing:
  columns: &wide {id: int, v: varchar(20), w: varchar(20), u: datetime2(6)}
  select: [v, w, dbt_valid_from]
  config: &plain_log {meta: {scd: {on_duplicate_key: versions}}}
  runs:
    - [[1, a, p, d1], [1, b, null, d2]]
    - config: &carrying {meta: {scd: {on_duplicate_key: versions, carry_forward: all}}}
      rows: [[1, b, null, d2], [1, null, null, d3], [1, null, q, d4]]
      says: [2 completed from earlier rows]
    - {config: *plain_log, rows: [[1, null, q, d4], [1, null, r, d5]]}
  expect: [[a, p, d1], [b, null, d2], [b, null, d3], [b, q, d4], [null, r, d5]]

partial_update_keeps_a_correction:
  columns: *wide
  select: [v, w, dbt_valid_from]
  config: *carrying
  runs:
    - [[1, typo, p, d1], [1, null, q, d3]]
    - before: [{scd_correct: {key: 1, set: {v: fix}, apply: true}}]
      rows: [[1, null, r, d5], [1, null, s, d2]]
    - [[1, null, t, d6], [1, new, null, d7], [1, null, u, d8]]
  expect: [[fix, p, d1], [fix, s, d2], [fix, q, d3], [fix, r, d5], [fix, t, d6], [new, t, d7], [new, u, d8]]

truncate_stands_in_for_deletes:
  columns: *feed
  strategy: check
  config:
    updated_at: u
    hard_deletes: invalidate
    meta: {scd: {on_duplicate_key: versions, truncated_when: "op = 'T'", carry_forward: [v], order_by: [lsn]}}
  runs:
    - [[1, a, d1, I, 1], [2, a, d1, I, 2], [3, a, d1, I, 3], [4, a, d5, I, 4]]
    - before: ["update {snapshot} set id = 9 where id = 3"]
      rows: [[null, null, d5, T, 5], [1, a, d5, I, 6], [2, null, d6, I, 7]]
      says: [1 truncating]
  expect: [[1, a, d1, null], [2, a, d1, d5], [2, null, d6, null], [9, a, d1, d5]]

seventh_digit_keeps_the_order_of_a_log:
  columns: &texts {id: int, v: varchar(20), u: varchar(40)}
  config: *plain_log
  runs:
    - [[1, b, "2026-01-01T00:00:00.0000009Z"], [1, a, "2026-01-01T00:00:00.0000001Z"]]
    - {rows: [[1, c, "2026-01-01T00:00:00.0000005Z"]], says: [1 outranked]}
  expect: [[1, b, d1, null]]

seventh_digit_tells_the_latest_row:
  columns: {id: int, v: varchar(20), u: varchar(40)}
  query: select id, v, cast(u as datetime2(7)) as u from {source}
  needs: Babelfish keeps six digits
  config: {meta: {scd: {on_duplicate_key: latest}}}
  runs: [[[1, a, "2026-01-01 00:00:00.0000009"], [1, b, "2026-01-01 00:00:00.0000001"]]]
  expect: [[1, a, d1, null]]

offsets_as_feeds_write_them:
  columns: *texts
  runs:
    - - [1, a, "2026-01-01T00:00:00+0000"]
      - [2, a, "2026-01-01 01:00:00+01"]
      - [3, a, "2026-01-01 05:30:00.0000009 +05:30"]
      - [4, a, "2025-12-31T16:00:00.000 -0800"]
      - [5, a, "2026-01-01T00:00:00 Z"]
    - {rows: [[1, b, "2026-01-02 00:00:00 CET"]], fails: [not an ISO]}
  expect: [[1, a, d1, null], [2, a, d1, null], [3, a, d1, null], [4, a, d1, null], [5, a, d1, null]]

offset_in_the_date_of_an_extract:
  columns: *texts
  strategy: check
  config: &extracts {hard_deletes: invalidate, meta: {scd: {extract_time: u}}}
  runs: [[[1, a, "2026-01-01 01:00:00+01"], [1, b, "2026-01-02T00:00:00 +0000"]]]
  expect: [[1, a, d1, d2], [1, b, d2, null]]

resent_file_that_differs:
  strategy: check
  config: *extracts
  runs: [{rows: [[1, a, d1], [1, b, d1]], fails: [extract_version]}]
  expect: no table

unchanged_load_still_outranks_an_earlier_one:
  strategy: check
  columns: {id: int, v: varchar(20), u: datetime2(6), load_id: int}
  config: {check_cols: all, meta: {scd: {extract_time: u, extract_version: load_id}}}
  runs:
    - [[1, a, d1, 1]]
    - {rows: [[1, a, d1, 1], [1, a, d1, 3]], says: [1 already known, 1 row of earlier loads ignored]}
    - [[1, b, d1, 2]]
  expect: [[1, a, d1, null]]

old_files_fill_a_column_in_later_runs:
  strategy: check
  config: {check_cols: all, hard_deletes: invalidate, meta: {scd: {extract_time: u}}}
  select: [id, w, dbt_valid_from, dbt_valid_to]
  runs:
    - [[1, a, d1], [2, x, d1], [1, a, d2], [2, x, d2], [1, a, d3], [2, x, d3]]
    - {columns: &gained {id: int, v: varchar(20), u: datetime2(6), w: varchar(5)}, rows: []}
    - {rows: [[1, a, d1, eu]], says: [1 row filled in]}
    - [[1, a, d2, eu], [1, a, d3, us]]
  expect: [[1, eu, d1, d3], [1, us, d3, null], [2, null, d1, null]]

row_again_fills_its_version_and_keeps_a_correction:
  strategy: check
  config: {updated_at: u, meta: {scd: {on_duplicate_key: versions}}}
  select: [id, v, w, dbt_valid_from]
  runs:
    - [[1, a, d1], [1, b, d2], [2, a, d1], [2, a, d2]]
    - before: [{scd_correct: {key: 1, until: d2, set: {v: fix}, apply: true}}]
      columns: *gained
      rows: [[1, a, d1, eu], [2, a, d2, us]]
    - {says: [0 applied, 0 versions restated]}
  expect: [[1, fix, eu, d1], [1, b, null, d2], [2, a, us, d1]]

filled_version_is_not_taken_for_an_amended_one:
  strategy: check
  config: {updated_at: u, check_cols: [v], meta: {scd: {on_duplicate_key: versions}}}
  select: [v, n, w, dbt_valid_from]
  runs:
    - columns: {id: int, v: varchar(20), u: datetime2(6), n: int}
      rows: [[1, a, d1, 1], [1, a, d3, 3], [1, a, d4, 4]]
    - columns: {id: int, v: varchar(20), u: datetime2(6), n: int, w: varchar(5)}
      rows: [[1, a, d4, 4, eu]]
    - [[1, b, d2, 2, us]]
  expect: [[a, 1, eu, d1], [b, 2, us, d2], [a, 3, null, d3]]

amendment_of_another_column_does_not_change_what_is_carried:
  strategy: check
  config:
    updated_at: u
    check_cols: [v, w]
    meta: {scd: {on_duplicate_key: versions, sequence_by: n, carry_forward: [v]}}
  select: [v, w, dbt_valid_from]
  runs:
    - columns: {id: int, v: varchar(20), u: datetime2(6), n: int, w: varchar(5)}
      rows: [[1, a, d1, 1, eu], [1, b, d2, 2, eu], [1, a, d2, 3, eu], [1, null, d2, 4, eu]]
    - before: ["update {snapshot} set w = 'uk'"]
      rows: [[1, null, d2, 3, eu]]
  expect: [[a, uk, d1], [b, uk, d2]]

untracked_flag_still_tells_a_delete_after_a_new_column:
  strategy: check
  config:
    updated_at: u
    check_cols: [v]
    hard_deletes: invalidate
    meta: {scd: {on_duplicate_key: versions, deleted_when: "op = 'D'"}}
  select: [id, dbt_valid_from, dbt_valid_to]
  runs:
    - columns: {id: int, v: varchar(20), u: datetime2(6), op: varchar(1)}
      rows: [[1, a, d1, I], [2, a, d1, I], [2, a, d2, D]]
    - columns: {id: int, v: varchar(20), u: datetime2(6), op: varchar(1), w: int}
      rows: [[1, a, d1, D, 7], [2, a, d2, U, 7]]
  expect: [[1, d1, run2], [2, d1, null]]

old_row_does_not_bring_back_an_erased_value_that_is_carried:
  strategy: check
  config:
    updated_at: u
    check_cols: [v]
    meta: {scd: {on_duplicate_key: versions, carry_forward: all}}
  columns: {id: int, v: varchar(20), u: datetime2(6), phone: varchar(5)}
  select: [v, phone]
  runs:
    - [[1, a, d1, tel], [1, b, d2, null]]
    - before: [{scd_erase: {key: 1, columns: [phone], apply: true}}]
      rows: [[1, b, d2, null]]
    - rows: [[1, a, d1, tel]]
      says: [0 applied]
  expect: [[a, null], [b, null]]

filled_version_keeps_its_dbt_updated_at:
  config: {meta: {scd: {on_duplicate_key: versions}}}
  select: [w, dbt_updated_at]
  runs:
    - [[1, a, d1]]
    - before: ["update {snapshot} set dbt_updated_at = '2026-01-02'"]
      columns: *gained
      rows: [[1, a, d1, eu]]
  expect: [[eu, d2]]

truncated_version_without_a_row_stays_ended:
  config:
    hard_deletes: invalidate
    meta: {scd: {on_duplicate_key: versions, truncated_when: "v = 'T'"}}
  runs:
    - [[1, a, d1], [null, T, d6], [2, a, d7]]
    - [[1, b, d3]]
    - before: [{scd_prune: {before: d5, apply: true}}, {scd_undo: {apply: true}}]
      rows: [[1, a, d1]]
  expect: [[1, a, d1, d6], [2, a, d7, null]]

backdated_start_passes_from_an_amended_version:
  strategy: check
  config:
    updated_at: u
    check_cols: [v]
    meta: {scd: {on_duplicate_key: versions, first_valid_from: "2026-01-01"}}
  runs:
    - [[1, a, d7]]
    - before: ["update {snapshot} set v = 'fix'"]
      rows: [[1, fix, d5]]
    - [[1, b, d6]]
  expect: [[1, fix, d1, d6], [1, b, d6, d7], [1, fix, d7, null]]

part_of_a_pruned_extract_drops_nothing:
  strategy: check
  config:
    hard_deletes: invalidate
    meta: {scd: {extract_time: u, deleted_when: "v = 'gone'"}}
  runs:
    - [[1, a, d1], [2, gone, d1], [3, a, d1], [3, a, d7]]
    - before: [{scd_prune: {before: d5, apply: true}}]
      rows: [[2, gone, d1], [3, a, d1]]
      says: [0 applied]
  expect: [[1, a, d1, null], [3, a, d1, null]]

new_column_outreaches_lookback:
  config: {meta: {scd: {lookback: 1 day}}}
  select: [id, w]
  runs:
    - [[1, a, d1], [2, a, d9], [3, a, d9]]
    - {columns: *gained, rows: [[1, a, d1, eu], [2, a, d9, us], [3, old, d2, uk]]}
  expect: [[1, eu], [2, us], [3, null]]

half_loaded_source:
  config: {hard_deletes: invalidate}
  select: [id]
  query: &many >
    select a.n * 10 + b.n as id, v, u from {source} as s
    cross join (values (0), (1), (2), (3), (4), (5), (6), (7), (8), (9)) as a (n)
    cross join (values (0), (1), (2), (3), (4), (5), (6), (7), (8), (9)) as b (n)
    where a.n * 10 + b.n < s.id
  runs:
    - [[100, a, d1]]
    - {rows: [[49, a, d1]], fails: [collapsed, 51 of 100, max_delete_ratio, scd_allow_deletes]}
    - {rows: [[50, a, d1]], says: [50 deleted]}
    - {rows: [], flags: &allow [--vars, "{scd_allow_deletes: true}"], says: [50 deleted]}
    - before: ["delete from {snapshot} where id > 0"]
  expect: [[0]]

half_loaded_extract:
  strategy: check
  config: *extracts
  select: [id]
  query: *many
  runs:
    - {rows: [[100, a, d1], [49, a, d2]], fails: [collapsed, with 49 rows, extract of 2026-01-02]}
    - {rows: [[100, a, d1], [50, a, d2]], says: [50 deleted]}
    - rows: [[1, a, d3]]
      config: {meta: {scd: {extract_time: u, max_delete_ratio: 0.1}}}
      fails: [max_delete_ratio]
    - {flags: *allow, says: [49 deleted]}
    - before: ["delete from {snapshot} where id > 0"]
  expect: [[0]]

rename_that_comes_too_late:
  select: [id, w, dbt_valid_from]
  runs:
    - [[1, a, d1]]
    - {columns: {id: int, w: varchar(20), u: datetime2(6)}, rows: [[1, b, d2]]}
    - config: {meta: {scd: {renamed: {v: w}}}}
      fails: ['update \S+ set "w" = "v" where "w" is null; alter table \S+ drop column "v";']
    - before: ['update {snapshot} set "w" = "v" where "w" is null; alter table {snapshot} drop column "v";']
  expect: [[1, a, d1], [1, b, d2]]

masked_column_comes_back_under_another_name:
  needs: Babelfish has no masks
  runs:
    - [[1, a, d1]]
    - before: ["alter table {snapshot} alter column v add masked with (function = 'default()')"]
      columns: {id: int, w: varchar(20), u: datetime2(6)}
      fails: ["renamed: {v: w}"]
    - query: select *, cast(null as varchar(20)) as v from {source}
  expect: [[1, a, d1, null]]

setting_that_lacks_its_need:
  config: {meta: {scd: {carry_forward: all}}}
  runs: [{rows: [[1, a, d1]], fails: [^Compilation Error, "needs `on_duplicate_key: versions`"]}]
  expect: no table

log_whose_history_has_another_collation:
  fabric: this is one of Fabric's collations
  columns: {id: &folded varchar(5) collate Latin1_General_100_CI_AS_KS_WS_SC_UTF8, v: *folded, u: datetime2(6), op: *folded}
  runs:
    - [[k, a, d1, I], [x, a, d1, I]]
    - before: &recollate
        - alter table {snapshot} add spare varchar(32) collate Latin1_General_100_CI_AS_KS_WS_SC_UTF8 null
        - update {snapshot} set spare = dbt_scd_id
        - alter table {snapshot} drop column dbt_scd_id
        - exec sp_rename '{snapshot}.spare', 'dbt_scd_id', 'COLUMN'
      config:
        hard_deletes: new_record
        meta: {scd: {on_duplicate_key: versions, carry_forward: [v], deleted_when: "op = 'D'", truncated_when: "op = 'T'"}}
      rows: [[k, null, d3, U], [null, null, d5, T]]
    - {columns: {id: *folded, u: datetime2(6), op: *folded, v: *folded, w: *folded}, rows: [[k, d2, U, b, eu]]}
    - {before: [{scd_undo: {apply: true}}], rows: []}
  expect: [[k, a, d1, d3], [k, a, d3, d5], [k, a, d5, null], [x, a, d1, d5], [x, a, d5, null]]

extracts_whose_history_has_another_collation:
  fabric: this is one of Fabric's collations
  strategy: check
  columns: {id: *folded, v: *folded, u: datetime2(6), op: *folded}
  runs:
    - {rows: [[k, a, d1, "1"]], flags: [--vars, "{scd_clock: 2026-01-01}"]}
    - before: *recollate
      config: {hard_deletes: invalidate, meta: {scd: {extract_time: u, extract_version: op, delete_scope: [v]}}}
      rows: [[x, a, d3, "1"]]
    - {columns: {id: *folded, u: datetime2(6), op: *folded, w: *folded, v: *folded}, rows: [[x, d3, "2", eu, a]]}
    - {columns: {id: *folded, u: datetime2(6), op: *folded, v: *folded}, rows: [[k, d2, "1", a]]}
    - {before: [{scd_undo: {apply: true}}], rows: []}
  expect: [[k, a, d1, d3], [x, a, d3, null]]
