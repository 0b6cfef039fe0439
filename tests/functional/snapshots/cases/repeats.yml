# A repeated key is found even where each of its rows and versions, taken alone, is unchanged.

a_copy_of_an_unchanged_row_is_refused:
  runs:
    - [[1, a, d1], [2, b, d1]]
    - {rows: [[1, a, d1], [1, a, d1], [2, c, d2]], fails: [duplicate rows for 1 key, id = 1]}
  expect: [[1, a, d1, null], [2, b, d1, null]]

a_copy_under_a_null_key_is_refused:
  strategy: check
  config: {hard_deletes: invalidate}
  runs:
    - [[null, a, d1], [0, b, d1]]
    - {rows: [[null, a, d1], [null, a, d1], [0, b, d1]], fails: [duplicate rows for 1 key, id = NULL]}
  expect: [[null, a, run1, null], [0, b, run1, null]]

a_copy_of_an_open_version_is_mended:
  damaged: true
  runs:
    - [[1, a, d1], [2, b, d1]]
    - {before: ["insert into {snapshot} select * from {snapshot} where id = 1"], says: [1 changed]}
  expect: [[1, a, d1, run2], [1, a, d1, run2], [1, a, run2, null], [2, b, d1, null]]

copies_on_both_sides_do_not_cancel_out:
  damaged: true
  runs:
    - [[1, a, d1]]
    - before: ["insert into {snapshot} select * from {snapshot}"]
      rows: [[1, a, d1], [1, a, d1]]
      fails: [duplicate rows for 1 key]
  expect: [[1, a, d1, null], [1, a, d1, null]]

a_copied_row_beside_a_missing_key_is_refused:
  runs:
    - [[1, a, d1], [2, b, d1]]
    - {rows: [[1, a, d1], [1, a, d1]], fails: [duplicate rows for 1 key]}
  expect: [[1, a, d1, null], [2, b, d1, null]]

a_copied_delete_of_an_unknown_key_is_refused:
  config: {hard_deletes: invalidate, meta: {scd: {deleted_when: "v = 'x'"}}}
  runs:
    - [[1, a, d1]]
    - {rows: [[1, a, d1], [2, x, d2]], says: ["0 new, 0 changed, 0 deleted"]}
    - {rows: [[1, a, d1], [2, x, d2], [2, x, d2]], fails: [duplicate rows for 1 key, id = 2]}
  expect: [[1, a, d1, null]]

a_query_that_is_read_once_tells_copied_rows_from_copied_versions:
  damaged: true
  config: {hard_deletes: invalidate}
  query: "select id, v, u from {source} as s join (select 1 as n) as other on n = 1"
  runs:
    - [[1, a, d1], [2, b, d1], [3, c, d1]]
    - before: ["insert into {snapshot} select * from {snapshot} where id < 3"]
      rows: [[1, a, d1], [1, a, d1], [3, c, d1]]
      fails: [duplicate rows for 1 key, id = 1]
    - {rows: [[1, d, d2], [3, c, d1]], says: ["1 changed, 1 deleted"]}
  expect:
    - [1, a, d1, d2]
    - [1, a, d1, d2]
    - [1, d, d2, null]
    - [2, b, d1, run3]
    - [2, b, d1, run3]
    - [3, c, d1, null]

a_turnover_of_every_key_is_written_once_it_has_been_judged:
  config: {hard_deletes: invalidate, post_hook: "select 1 as one", meta: {scd: {journal: true}}}
  runs:
    - [[1, a, d1]]
    - {rows: [[2, b, d2]], says: ["1 new, 0 changed, 1 deleted"]}
  expect: [[1, a, d1, run2], [2, b, d2, null]]

null_key_changes_while_another_key_has_twins:
  runs:
    - [[null, a, d1], [1, a, d1]]
    - before: ["insert into {snapshot} select id, v, u, 'twin', u, u, null from {snapshot} where id = 1"]
      rows: [[null, b, d2], [1, a, d1]]
  expect: [[null, a, d1, d2], [null, b, d2, null], [1, a, d1, run2], [1, a, d1, run2], [1, a, run2, null]]
