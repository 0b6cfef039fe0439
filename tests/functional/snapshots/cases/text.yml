# Names and values stay text.

awkward_names:
  strategy: check
  columns: {"it's {0}": varchar(30), "select": varchar(9), "100% {{x}}": int, "a.b, c": int, "--": int}
  config: {unique_key: ["it's {0}", "[a.b, c]"], check_cols: all, hard_deletes: new_record}
  select: ["it's {0}", select, "100% {{x}}", dbt_valid_to]
  runs:
    - [["'; drop table x; --", a, 1, 1, 1], ["{%s}", a, 1, 1, 1]]
    - columns: {"it's {0}": varchar(40), "select": varchar(9), "100% {{x}}": "decimal(12,1)", "a.b, c": int, "--": int, "?": int}
      rows: [["'; drop table x; --", b, 1.5, 1, 1, 1]]
    - {rows: [["{%s}'", a, 1, 1, 1, 1], ["{%s}'", a, 1, 1, 1, 1]], fails: ["it's \\{0\\} = \\{%s\\}'"]}
  expect:
    - ["'; drop table x; --", a, 1, run2]
    - ["'; drop table x; --", b, 1.5, null]
    - ["{%s}", a, 1, run2]
    - ["{%s}", a, 1, null]

brackets_quotes_and_other_scripts:
  needs: Babelfish cannot escape a closing bracket or a quote in a name
  columns: {"a]b": int, 'c"d': int, 更新: date}
  config:
    unique_key: "[a]]b]"
    updated_at: 更新
    snapshot_meta_column_names: {dbt_valid_to: "действует до]"}
  select: ["a]b", 'c"d', "действует до]"]
  runs: [[[1, 1, d1]], {columns: {"a]b": int, 'c"d': varchar(3), 更新: date}, rows: [[1, x, d2]]}, same]
  expect: [[1, "1", d2], [1, x, null]]

columns_named_like_the_engines:
  strategy: check
  columns: {scd__event: int, dbt_change_type: varchar(9), scd__updated: varchar(9), dbt_unique_key: int, total: int, latest: int}
  config: {unique_key: scd__event, check_cols: all, hard_deletes: new_record}
  select: [scd__event, dbt_change_type, scd__updated, dbt_valid_to]
  runs: [[[1, insert, x, 1, 1, 1], [2, none, x, 1, 1, 1]], [[1, delete, y, 1, 1, 1]], same]
  expect: [[1, insert, x, run2], [1, delete, y, null], [2, none, x, run2], [2, none, x, null]]

ctes_named_like_the_engines:
  query: |-
    with source_data as (select * from {source}), scd__typed as (select * from source_data),
    scd__query as (select * from scd__typed)
    select top 5 * from scd__query order by id;
  runs: [[[1, a, d1]], [[1, b, d2]]]
  expect: [[1, a, d1, d2], [1, b, d2, null]]

header_comes_first:
  config: {sql_header: "set nocount on;"}
  runs: [[[1, a, d1]], [[1, b, d2]]]
  expect: [[1, a, d1, d2], [1, b, d2, null]]
