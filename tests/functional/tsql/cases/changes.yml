tables: |
  create table $s.t (id int not null, v varchar(3));
  insert into $s.t values (1, 'a'), (2, 'b'), (3, 'c');
  create table $s.s (id int, v varchar(10));
  insert into $s.s values (2, 'x'), (4, 'y');
cases:
  # INSERT
  - {sql: "insert $s.t (id) values (9) select v from $s.t where id = 9", is: null}
  - {sql: "insert into $s.t (v, id) select v, id + 0.9 from $s.s; select sum(id) from $s.t", is: 12}
  - {sql: "with q as (select 7 as i) insert into $s.t select i, i from q; select v from $s.t where id = 7", is: "7"}
  - {sql: "insert into $s.t values (9, 'long')", error: 2628}
  - {sql: "insert into $s.t values (9, 'ab    '); select v from $s.t where id = 9", is: "ab "}
  - {sql: "insert into $s.t values (null, 'a')", error: 515}
  - {sql: "insert into $s.t (v) values ('a')", error: 515}
  - {sql: "insert into $s.t values (1)", error: 213}
  - {sql: "insert into $s.t (id, v) with q as (select 1 as i) select i, i from q", error: 156}
  - sql:
      - create table $s.k (b bit, d date, m datetime2(3), n decimal(5, 2), c char(2), f float, x varbinary(2))
      - |
        insert into $s.k values
          (1, '2024-01-02', '2024-01-02 03:04:05.6789', 1.005, 'a', 1, 0x01),
          (0, null, '20240102', -2, N'é', 2.5e0, null),
          (null, null, null, null, null, null, null)
        select * from $s.k order by b desc
    rows:
      - [1, "2024-01-02", "2024-01-02 03:04:05.679000", "1.01", "a ", 1.0, "0x01"]
      - [0, null, "2024-01-02 00:00:00", "-2.00", "é", 2.5, null]
      - [null, null, null, null, null, null, null]
    fabric: varchar is UTF-8
  # UPDATE
  - {sql: "update $s.t set v = 'z', id = id + 10 where id = 1; select id, v from $s.t where id > 3", rows: [[11, z]]}
  - {sql: "update $s.t set v = s.v from $s.t join $s.s s on s.id = t.id; select v from $s.t order by id", rows: [[a], [x], [c]]}
  - {sql: "update $s.t set v = s.v from $s.t as a join $s.s s on s.id = a.id; select v from $s.t order by id", rows: [[a], [x], [c]]}
  - {sql: "update a set a.v = s.v from $s.t a join $s.s s on s.id = a.id; select v from $s.t order by id", rows: [[a], [x], [c]]}
  - {sql: "update $s.t set v = s.v from $s.s s where s.id = t.id; select v from $s.t order by id", rows: [[a], [x], [c]]}
  - {sql: "update a set v = s.v from $s.t a left join $s.s s on s.id = a.id; select v from $s.t order by id", rows: [[null], [x], [null]]}
  - {sql: "update a set id = a.id + 1 from $s.t a cross join $s.s; select @@rowcount, sum(id) from $s.t", rows: [[3, 9]]}
  - {sql: "update $s.t set v = (select max(v) from $s.s s where s.id <= t.id); select v from $s.t order by id", rows: [[null], [x], [x]]}
  - {sql: "update $s.t set v = 'long'", error: 2628}
  - {sql: "update top (1) $s.t set v = 'z'", refused: TOP in UPDATE}
  - {sql: "update $s.t set v = 'z' output inserted.id", refused: OUTPUT}
  # DELETE and TRUNCATE
  - {sql: "delete $s.t where id in (select id from $s.s); select count(*) from $s.t", is: 2}
  - {sql: "delete a from $s.t a join $s.s s on s.id = a.id; select sum(id) from $s.t", is: 4}
  - {sql: "delete from $s.t from $s.t join $s.s s on s.id = t.id; select sum(id) from $s.t", is: 4}
  - {sql: "begin transaction\ndelete from $s.t\ncommit\nselect @@trancount, count(*) from $s.t", rows: [[0, 0]]}
  - {sql: "delete from $s.t option (label = 'x'); insert into $s.t values (1, 'a') option (label = 'x'); select count(*) from $s.t", is: 1, fabric: query labels}
  - {sql: "with q as (select * from $s.t) delete from q", refused: common table expression}
  - {sql: "begin tran; truncate table $s.t; rollback; select count(*) from $s.t", is: 3}
  # MERGE
  - sql: |
      merge into $s.t as t using (select id, v from $s.s) as s on s.id = t.id
      when matched then update set t.v = s.v
      when not matched by target then insert (id, v) values (s.id, s.v)
      when not matched by source and t.id = 1 then delete;
      select id, v from $s.t order by id
    rows: [[2, x], [3, c], [4, y]]
    babelfish: no MERGE
  - sql: |
      with s as (select * from (values (1, 'd'), (2, 'u'), (3, '-'), (4, '-')) v (id, v))
      merge $s.t t using s on s.id = t.id
      when matched and s.v = 'd' then delete
      when matched and s.v = 'u' then update set v = t.v + s.v
      when not matched and s.v <> '-' then insert values (id, v)
      option (label = 'x');
      select id, v from $s.t order by id
    rows: [[2, bu], [3, c]]
    fabric: query labels
  - {sql: "merge $s.t t using (values (1), (1)) s (id) on s.id = t.id when matched then update set v = 'z';", error: 8672, babelfish: no MERGE}
  - {sql: "merge $s.t t using $s.s s on s.id = t.id when matched then delete", error: 10713, babelfish: no MERGE}
  - {sql: "merge $s.t t using $s.s s on s.id = t.id when matched then delete output $action;", refused: OUTPUT}
