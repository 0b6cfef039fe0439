# A change of config or of a type loses no change and invents none.

zone_is_removed:
  config: {meta: {scd: {updated_at_timezone: Eastern Standard Time}}}
  select: [id, v]
  runs:
    - [[1, a, "2026-01-01 10:00"], [2, a, "2026-01-01 10:00"]]
    - {config: {meta: {}}, rows: [[1, a, "2026-01-01 10:00"], [2, b, "2026-01-01 10:01"]]}
  expect: [[1, a], [2, a], [2, b]]

zone_is_set_on_an_expression:
  config: {updated_at: "coalesce(u, '2026-01-01')"}
  select: [id, v]
  runs:
    - [[1, a, "2026-01-01 10:00"], [2, a, "2026-01-01 10:00"], [3, a, "2026-01-01 10:00"]]
    - config: {meta: {scd: {updated_at_timezone: Tokyo Standard Time}}}
      rows: [[1, a, "2026-01-01 10:00"], [2, b, "2026-01-01 19:00"], [3, old, "2026-01-01 09:00"]]
    - same
  expect: [[1, a], [2, a], [2, b], [3, a]]

precision_is_removed:
  config: {updated_at: "coalesce(u, '2026-01-01')", meta: {scd: {updated_at_precision: 0}}}
  select: [id, v]
  runs: [[[1, a, "2026-01-01 10:00:00.4"]], {config: {meta: {}}}, same]
  expect: [[1, a]]

source_loses_precision:
  select: [v, u]
  runs:
    - [[1, a, "2026-01-01 10:00:00.6"]]
    - {columns: {id: int, v: varchar(20), u: datetime2(0)}, rows: [[1, a, "2026-01-01 10:00:01"]]}
    - same
    - [[1, b, "2026-01-01 10:00:02"]]
  expect: [[a, "2026-01-01 10:00:00.6"], [b, "2026-01-01 10:00:02"]]

change_within_a_rounded_second:
  columns: {id: int, v: varchar(20), u: datetime2(0)}
  select: [v]
  runs:
    - [[1, a, "2026-01-01 10:00:01"]]
    - {columns: {id: int, v: varchar(20), u: datetime2(6)}, rows: [[1, a, "2026-01-01 10:00:00.6"]]}
    - [[1, b, "2026-01-01 10:00:00.8"]]
  expect: [[a], [b]]

check_becomes_timestamp_on_an_expression:
  strategy: check
  runs:
    - [[1, a, d1], [2, a, d1]]
    - rows: [[1, b, d2], [2, a, d1]]
      config: {strategy: timestamp, updated_at: "dateadd(hour, 1, u)", check_cols: null}
    - [[1, b, d2], [2, c, d3]]
  expect: [[1, a, run1, run2], [1, b, run2, null], [2, a, run1, run3], [2, c, run3, null]]

expression_falls_back_on_the_clock:
  config: {updated_at: "coalesce(u, sysutcdatetime())"}
  select: [v]
  runs: [[[1, a, null]], same, [[1, b, null]]]
  expect: [[a], [b]]

number_key_becomes_padded_text:
  runs:
    - [[7, a, d1], [100, a, d1]]
    - columns: {id: varchar(9), v: varchar(20), u: datetime2(6)}
      rows: [["007", a, d1], ["100", a, d1]]
      fails: [id = 007, no longer match]
    - {rows: [[C7, a, d1]], fails: [no longer match]}
  expect: [[7, a, d1, null], [100, a, d1, null]]

number_in_a_key_expression_becomes_padded_text:
  config: {unique_key: "concat(id, '-', v)"}
  runs: [[[7, a, d1]], {columns: {id: varchar(9), v: varchar(20), u: datetime2(6)}, rows: [["007", a, d1]], fails: [007-a]}]
  expect: [[7, a, d1, null]]

padded_key_becomes_a_number:
  columns: {id: varchar(20), v: varchar(20), u: datetime2(6)}
  runs: [[["007", a, d1]], {columns: {id: int, v: varchar(20), u: datetime2(6)}, rows: [[7, a, d1]], fails: [id = 7]}]
  expect: [["007", a, d1, null]]

real_key_becomes_float:
  columns: {id: real, v: varchar(20), u: datetime2(6)}
  select: [v]
  runs: [[[0.1, a, d1]], {columns: {id: float, v: varchar(20), u: datetime2(6)}, rows: [[0.1, a, d1]], fails: [no longer match]}]
  expect: [[a]]

columns_and_key_are_renamed:
  strategy: check
  config: {hard_deletes: invalidate}
  select: [k, w, dbt_valid_from, dbt_valid_to]
  runs:
    - [[1, a, d1], [2, a, d1]]
    - columns: {k: "decimal(12,0)", w: varchar(30), u: datetime2(6)}
      rows: [[1, a, d1], [2, b, d1]]
      config: {unique_key: k, check_cols: [w], meta: {scd: {renamed: {id: k, v: w}}}}
      says: [rename id to k, rename v to w]
    - {says: ["0 returned$"]}
  expect: [[1, a, run1, null], [2, a, run1, run2], [2, b, run2, null]]

rename_that_was_not_declared:
  select: [v, w]
  runs:
    - [[1, a, d1]]
    - {columns: {id: int, w: varchar(20), u: datetime2(6)}, rows: [[1, a, d1]], warns: [may be a rename]}
    - {config: {meta: {scd: {renamed: {v: w}}}}, fails: [has .w. already]}
    - {config: {meta: {scd: {renamed: {x: y}}}}, fails: [no such column]}
    - {config: {meta: {scd: {renamed: {v: w, w: v}}}}, fails: [twice]}
  expect: [[a, a]]

key_parts_of_two_collations:
  fabric: these are Fabric's collations
  config: {unique_key: [id, v], hard_deletes: new_record}
  columns: {id: varchar(9) collate Latin1_General_100_CI_AS_KS_WS_SC_UTF8, v: varchar(9), u: datetime2(6)}
  select: [dbt_scd_id, dbt_valid_to]
  runs: [[[k, a, "2026-01-01 00:00:00.000001"]], [[K, a, "2026-01-02 00:00:00.000001"]], same]
  expect: [[2E4039CC70581C1FBF6E36ED85939E3C, "2026-01-02 00:00:00.000001"], [67EA894FF7B668DDD0D099558F42609F, null]]

order_by_breaks_a_tie:
  columns: {id: int, v: varchar(20), u: datetime2(6), n: int}
  config: {meta: {scd: {on_duplicate_key: latest, order_by: [n]}}}
  runs: [[[1, a, d1, 2], [1, b, d1, 1]], [[1, c, d2, 3], [1, d, d2, 4], [1, e, d1, 9]]]
  expect: [[1, a, d1, d2], [1, d, d2, null]]

first_load_sees_a_flagged_duplicate:
  config: {hard_deletes: invalidate, meta: {scd: {deleted_when: "v = 'x'"}}}
  runs: [{rows: [[1, a, d1], [1, x, d2]], fails: [duplicate]}, [[1, a, d1], [2, x, d2]]]
  expect: [[1, a, d1, null]]

header_without_a_semicolon:
  config: {sql_header: "declare @least int = 1 -- no semicolon"}
  runs: [[[1, a, d1]], [[1, b, d2]]]
  expect: [[1, a, d1, d2], [1, b, d2, null]]

is_incremental_is_pointed_out:
  query: select * from {source} {% if is_incremental() %} where 1 = 0 {% endif %}
  runs: [{rows: [[1, a, d1]], warns: [always false, lookback]}]
  expect: [[1, a, d1, null]]

changed_clustering_is_reported:
  fabric: other servers do not cluster
  config: {cluster_by: [id]}
  runs: [[[1, a, d1]], {config: {cluster_by: [u, id]}, warns: ['\(u, id\).*clustered by \(id\)']}]
  expect: [[1, a, d1, null]]

id_that_is_a_number:
  select: [id]
  runs:
    - before:
        - create table {snapshot} (id int, v varchar(20), u datetime2(6), dbt_scd_id bigint,
          dbt_updated_at datetime2(6), dbt_valid_from datetime2(6), dbt_valid_to datetime2(6))
        - insert into {snapshot} values (1, 'a', '2026-01-01', 1, '2026-01-01', '2026-01-01', null)
      rows: [[1, b, d2]]
      fails: [dbt_scd_id. is bigint, scd_import]
  expect: [[1]]

times_that_cannot_be:
  runs:
    - {rows: [[1, a, d1]], flags: [--vars, "{scd_clock: 2999-01-01}"], fails: [scd_clock, future]}
    - {config: {meta: {scd: {first_valid_from: "2026-02-29"}}}, fails: [first_valid_from. must be a date]}
  expect: no table
