# What journal.yml leaves out: edits, corrections, hooks and changes of config, in sequence with late data.

edit_holds_on_both_sides_of_a_late_file:
  strategy: check
  config: &extracts {hard_deletes: invalidate, meta: {scd: {extract_time: u}}}
  runs:
    - [[1, typo, d1], [2, x, d1], [1, typo, d5], [2, x, d5]]
    - before: ["update {snapshot} set v = 'a' where id = 1"]
      rows: [[1, b, d3], [2, x, d3]]
      warns: ['something else has written .* \(versions: 1 changed\)']
    - [[1, typo, d5], [2, y, d5]]
    - [[1, typo, d7], [2, y, d7]]
  expect: [[1, a, d1, d3], [1, b, d3, d5], [1, a, d5, d7], [1, typo, d7, null], [2, x, d1, d5], [2, y, d5, null]]

keys_added_and_removed_by_hand:
  strategy: check
  config: *extracts
  runs:
    - [[1, a, d1], [2, a, d1], [1, a, d5], [2, a, d5]]
    - before: ["update {snapshot} set id = 9 where id = 2"]
    - [[1, a, d3]]
    - [[1, a, d7], [2, a, d7]]
  expect: [[1, a, d1, null], [9, a, d1, d3], [9, a, d5, d7], [2, a, d7, null]]

end_of_a_correction_is_no_delivery:
  config: &log {hard_deletes: new_record, meta: {scd: {on_duplicate_key: versions, deleted_when: "v = 'x'"}}}
  select: [id, v, dbt_valid_from, dbt_valid_to, dbt_is_deleted]
  runs:
    - [[1, a, d1], [1, b, d10], [2, a, d1], [2, b, d10]]
    - before:
        - scd_correct: {key: 1, set: {v: z}, since: d3, until: d5, apply: true}
        - scd_correct: {key: 2, delete: true, since: d3, until: d5, apply: true}
        - {scd_correct: {key: 2, delete: true, since: d3, until: d5}, says: [nothing to correct]}
      rows: [[1, q, d4], [2, q, d2]]
  expect:
    - [1, a, d1, d3, "False"]
    - [1, z, d3, d4, "False"]
    - [1, q, d4, d10, "False"]
    - [1, b, d10, null, "False"]
    - [2, a, d1, d2, "False"]
    - [2, q, d2, d3, "False"]
    - [2, a, d3, d5, "True"]
    - [2, q, d5, d10, "False"]
    - [2, b, d10, null, "False"]

correction_that_the_next_run_would_revert:
  strategy: check
  config: {updated_at: u, hard_deletes: invalidate}
  runs:
    - [[1, a, d1], [2, a, d1]]
    - before:
        - {scd_correct: {key: 1, set: {v: z}, since: d3, apply: true}, fails: [would revert]}
        - {scd_correct: {key: 1, delete: true, since: d3, apply: true}, fails: [would revert]}
        - {scd_correct: {key: 1, set: {v: z}, since: d3, until: d4, apply: true}, says: [Backed up]}
        - scd_correct: {key: 2, set: {v: fixed}, apply: true}
      rows: [[1, a, d1], [2, fixed, d1]]
  expect: [[1, a, d1, d3], [1, z, d3, d4], [1, a, d4, null], [2, fixed, d1, null]]

corrections_that_are_refused:
  columns: {id: int, v: varchar(3), u: datetime2(6), n: "decimal(4,1)"}
  runs:
    - [[1, a, d1, 1]]
    - before:
        - {scd_correct: {key: 1, set: {v: long}}, fails: [cannot hold]}
        - {scd_correct: {key: 1, set: {n: 1.25}}, fails: [cannot hold]}
        - {scd_correct: {key: 1, set: {v: 007}}, fails: [must be in quotes]}
        - {scd_correct: {key: 1, set: {id: 2}}, fails: [in the key]}
        - {scd_correct: {key: 2, set: {v: b}}, fails: [no such key]}
        - {scd_correct: {key: 1, set: {v: b}, since: "2206-01-01"}, fails: [in the future]}
        - scd_correct: {key: 1, set: {v: "o'k", n: 2.5}, apply: true}
  expect: [[1, "o'k", d1, null]]

one_vendors_file_is_taken_back:
  strategy: check
  columns: {id: int, v: varchar(20), u: datetime2(6), vendor: varchar(5)}
  config: {hard_deletes: invalidate, check_cols: [v, vendor], meta: {scd: {extract_time: u, delete_scope: [vendor]}}}
  runs:
    - [[1, a, d1, eu], [2, a, d1, eu], [3, a, d1, us], [1, bad, d2, eu], [3, b, d2, us]]
    - before: [{scd_undo: {extract: d2, scope: eu, apply: true}, fails: [still has 1 row]}]
    - rows: [[3, b, d2, us]]
      before:
        - scd_undo: {extract: d2, scope: eu, apply: true}
        - {scd_undo: {extract: d2, scope: eu}, fails: [has no extract]}
    - {flags: [--vars, "{scd_replace_extract: '2026-01-01'}"], fails: [scd_undo]}
  expect: [[1, a, d1, null], [2, a, d1, null], [3, a, d1, d2], [3, b, d2, null]]

undoing_a_restore_brings_its_deliveries_back:
  config: *log
  runs:
    - [[2, a, d1]]
    - {before: [{scd_backup: {}}], rows: [[1, x, d4]]}
    - before:
        - {scd_restore: {backup: first, apply: true}, says: [sets aside 1 delivered row]}
        - {scd_undo: {apply: true}, says: [brings back 1]}
      rows: [[1, a, d1]]
  expect: [[1, a, d1, d4], [1, a, d4, null], [2, a, d1, null]]

backups_journal_stands_in_for_one_that_is_gone:
  config: *log
  runs:
    - [[2, a, d1], [1, x, d4]]
    - before:
        - scd_backup: {}
        - drop table {snapshot}; drop table {snapshot}__scd_runs; drop table {snapshot}__scd_journal
        - scd_restore: {backup: first, apply: true}
      rows: [[1, a, d1]]
  expect: [[1, a, d1, d4], [1, a, d4, null], [2, a, d1, null]]
  known: {run1: [[2, a, d1, null]]}

restore_follows_a_name_that_is_used_again:
  select: [w, v]
  runs:
    - [[1, a, d1]]
    - {before: [{scd_backup: {}}], columns: {id: int, w: varchar(20), u: datetime2(6)}, config: {meta: {scd: {renamed: {v: w}}}}}
    - {columns: {id: int, w: varchar(20), u: datetime2(6), v: varchar(20)}, rows: [[1, a, d2, other]]}
    - {config: {meta: null}, before: [{scd_restore: {backup: first, apply: true}, fails: [renamed]}]}
    - {config: {meta: {scd: {renamed: {v: w}}}}, before: [{scd_restore: {backup: first, apply: true}}], rows: [[1, a, d1, null]]}
  expect: [[a, null]]

hooks_are_part_of_their_run:
  config:
    meta: {scd: {journal: true}}
    post_hook: "update {{ this }} set v = upper(v) where dbt_valid_to is null"
  runs:
    - [[1, a, d1]]
    - {config: {pre_hook: "update {{ this }} set v = 'pre' where id = 1"}, rows: [[1, b, d2]]}
    - {before: ["update {snapshot} set id = 2 where v = 'pre'"], rows: [[1, c, d3]], warns: [something else]}
    - before: [{scd_undo: {runs: 3, apply: true}, says: ['run 4 \(snapshot.* run 3 \(outside.* run 2 \(snapshot']}]
      config: {pre_hook: null}
      rows: [[1, a, d1]]
  expect: [[1, A, d1, null]]
  known: {run1: [[1, A, d1, null]], run2: [[1, pre, d1, d2], [1, B, d2, null]]}

run_with_the_setting_off_is_an_outside_run:
  config: &journal {meta: {scd: {journal: true}}}
  runs:
    - [[1, a, d1]]
    - {config: {meta: null}, rows: [[1, b, d2]]}
    - {config: *journal, warns: ['versions: 1 new, 1 changed']}
  expect: [[1, a, d1, d2], [1, b, d2, null]]
  known: {run2: [[1, a, d1, null]], run3: [[1, a, d1, d2], [1, b, d2, null]]}

dropped_column_and_repeated_rows_are_undone:
  config: *journal
  runs:
    - [[1, a, d1]]
    - before:
        - insert into {snapshot} select * from {snapshot}
        - alter table {snapshot} drop column v
        - scd_undo: {apply: true}
    - {before: ["delete from {snapshot}"], fails: [is empty, scd_undo, drop table if exists]}
    - {before: [{scd_undo: {apply: true}}]}
  expect: [[1, a, d1, null]]

wider_check_restates_no_file_that_comes_again:
  strategy: check
  columns: {id: int, v: varchar(20), u: datetime2(6), w: int}
  config: {meta: {scd: {extract_time: u}}}
  runs:
    - [[1, a, d1, 1], [1, a, d2, 2]]
    - {config: {check_cols: [v, w]}, says: [2 already known]}
    - [[1, a, d1, 1], [1, a, d2, 2], [1, a, d3, 2]]
  expect: [[1, a, d1, d3], [1, a, d3, null]]

new_key_part_is_read_from_the_versions:
  strategy: check
  config: {updated_at: u, hard_deletes: invalidate, meta: {scd: {on_duplicate_key: versions, deleted_when: "v = 'x'"}}}
  runs:
    - [[1, a, d1], [1, a, d5], [2, x, d4]]
    - before: ["alter table {snapshot} add region varchar(2)", "update {snapshot} set region = 'eu'"]
      columns: {id: int, v: varchar(20), u: datetime2(6), region: varchar(2)}
      config: {unique_key: [id, region]}
      rows: [[1, b, d3, eu], [1, c, d3, us]]
      warns: [for 1 of the deliveries]
  expect: [[1, a, d1, d3], [1, b, d3, d5], [1, a, d5, null], [1, c, d3, null]]

dates_hold_for_a_new_scope:
  strategy: check
  columns: {id: int, v: varchar(20), u: datetime2(6), vendor: varchar(5)}
  config: {check_cols: [v, vendor], hard_deletes: invalidate, meta: {scd: {extract_time: u}}}
  runs:
    - [[1, a, d1, eu], [2, a, d1, us], [1, a, d5, eu], [2, a, d5, us]]
    - {config: {meta: {scd: {extract_time: u, delete_scope: [vendor]}}}, rows: [[1, b, d3, eu]]}
  expect: [[1, a, d1, d3], [1, b, d3, d5], [1, a, d5, null], [2, a, d1, null]]

plain_runs_between_extracts_count_as_extracts:
  strategy: check
  config: *extracts
  runs:
    - [[1, a, d1], [2, a, d1]]
    - {config: *journal, rows: [[1, a, d9], [2, b, d9]], flags: [--vars, "{scd_clock: 2026-01-09}"]}
    - {config: *extracts, rows: [[1, late, d5], [2, a, d5]]}
  expect: [[1, a, d1, d5], [1, late, d5, d9], [1, a, d9, null], [2, a, d1, d9], [2, b, d9, null]]

late_rows_after_a_prune:
  config: *log
  runs:
    - [[1, a, d1], [1, b, d3], [2, a, d1], [2, x, d2]]
    - before: [{scd_prune: {before: d10, apply: true}}]
      rows: [[1, old, d2], [1, c, d8], [2, a, d1]]
      says: [2 from the pruned past ignored]
      warns: [1 row from before the last prune]
  expect: [[1, b, d3, d8], [1, c, d8, null], [2, a, d2, null]]

change_log_goes_on_under_another_time:
  config: {meta: {scd: {on_duplicate_key: versions}}}
  runs:
    - [[1, a, d1]]
    - {config: {updated_at: "dateadd(day, 1, u)"}, rows: [[1, b, d2]], fails: [scd_accept_updated_at]}
    - {flags: [--vars, "{scd_accept_updated_at: true}"]}
    - [[1, c, d4]]
  expect: [[1, a, d1, d3], [1, b, d3, d5], [1, c, d5, null]]
  known: {run1: [[1, a, d1, null]]}

backdated_start_goes_to_an_earlier_life:
  strategy: check
  config: &backdated {hard_deletes: invalidate, meta: {scd: {extract_time: u, first_valid_from: "1900-01-01"}}}
  runs:
    - [[2, a, d2], [1, c, d5], [2, a, d5]]
    - [[1, a, d1], [2, a, d1]]
  expect: [[1, a, "1900-01-01", d2], [1, c, d5, null], [2, a, "1900-01-01", null]]

backdated_start_goes_to_a_later_life:
  strategy: check
  config: *backdated
  runs:
    - [[1, a, d1], [2, a, d1], [2, a, d2], [1, c, d5], [2, a, d5]]
    - [[2, b, d1]]
  expect: [[1, c, "1900-01-01", null], [2, b, "1900-01-01", d2], [2, a, d2, null]]

delete_outlasts_a_return_at_the_same_time:
  columns: {id: int, v: varchar(20), u: datetime2(6), x: date}
  config: {hard_deletes: invalidate, meta: {scd: {extract_time: x}}}
  runs:
    - [[1, a, d1, d2], [2, a, d1, d2], [2, a, d1, d3], [1, b, d3, d4], [2, a, d1, d4], [1, c, d5, d5], [2, a, d1, d5]]
    - [[2, b, d4, d4]]
  expect: [[1, a, d1, d3], [1, c, d5, null], [2, a, d1, d4], [2, b, d4, null]]

late_row_after_a_correction_of_a_backdated_period:
  config: {meta: {scd: {on_duplicate_key: versions, first_valid_from: "1900-01-01"}}}
  runs:
    - [[1, a, d7]]
    - before: [{scd_correct: {key: 1, since: d2, until: d3, set: {v: fix}, apply: true}}]
      rows: [[1, b, d5]]
  expect: [[1, a, "1900-01-01", d2], [1, fix, d2, d3], [1, a, d3, d5], [1, b, d5, d7], [1, a, d7, null]]

correction_ends_as_it_did_when_a_file_inside_it_is_taken_back:
  strategy: check
  config: {meta: {scd: {extract_time: u}}}
  runs:
    - [[1, a, d1], [1, b, d3], [2, a, d4]]
    - rows: []
      before: [{scd_correct: {key: 1, since: d3, until: d6, set: {v: fix}, apply: true}}]
    - before: [{scd_undo: {extract: d4, apply: true}}]
  expect: [[1, a, d1, d3], [1, fix, d3, d6], [1, b, d6, null]]

backdated_start_passes_a_marker_that_goes:
  strategy: check
  config:
    hard_deletes: new_record
    meta: {scd: {extract_time: u, deleted_when: "v = 'gone'", first_valid_from: "1900-01-01"}}
  runs:
    - [[1, a, d1], [1, gone, d3], [1, b, d8]]
    - {rows: [], before: [{scd_undo: {extract: d1, apply: true}}]}
  expect: [[1, b, "1900-01-01", null]]
