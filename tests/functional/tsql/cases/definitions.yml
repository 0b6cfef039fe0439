tables: |
  create table $s.t (id int not null, v varchar(3), d datetime2(3));
  insert into $s.t values (1, 'a', '2024-01-02'), (2, 'b', null);
cases:
  # Tables
  - {sql: "create table $s.t (id int)", error: 2714}
  - {sql: "create table $s.x (a int, a int)", error: 2705}
  - {sql: "create table $s.x (a nvarchar(5))", refused: "(24574)"}
  - {sql: "create table $s.x (a datetime2)", refused: "(24597)"}
  - {sql: "select getdate() as a into $s.x", refused: "(24574)"}
  - {sql: "create table $s.x as select sysutcdatetime() as a", refused: "(24597)"}
  - {sql: "create table $s.x (a int primary key)", refused: PRIMARY}
  - {sql: "create table $s.x (a int default 1)", refused: DEFAULT}
  - {sql: "create table $s.[a/b] (a int)", refused: "(24576)"}
  - {sql: "create index i on $s.t (id)", refused: INDEX}
  - {sql: "declare @a int = 1; create table $s.x as select @a as a", refused: variable}
  - {sql: "create table $s.x (a varchar); insert into $s.x values ('ab')", error: 2628}
  - {sql: "with q as (select id from $s.t) select top 0 * into $s.x from q; select count(*) from $s.x", is: 0}
  - {sql: "select id into $s.x from $s.t union all select 9; select sum(id) from $s.x", is: 12}
  - {sql: "create table $s.x with (cluster by (id)) as with q as (select id from $s.t) select * from q option (label = 'x'); select count(*) from $s.x", is: 2, fabric: CTAS}
  - {sql: "create table $s.x as clone of $s.t; delete from $s.t; select count(*) from $s.x", is: 2, fabric: clones}
  - {sql: "create table $s.x (i bigint identity, a int); insert into $s.x values (1), (1); select count(distinct i) from $s.x", is: 2}
  - {sql: "create table $s.x (i bigint identity, a int); insert into $s.x (i, a) values (1, 1)", error: 544}
  - {sql: "drop table $s.missing", error: 3701}
  - {sql: "drop table if exists $s.missing, $s.t; select object_id('$s.t')", is: null}
  - {sql: "begin tran; drop table $s.t; create table $s.x (a int); rollback; select count(*), max(object_id('$s.x')) from $s.t", rows: [[2, null]]}
  - {sql: "drop schema $s", error: 3729}
  # Temporary tables
  - {sql: "drop table if exists #t; select count(*) from $s.t", is: 2}
  - {sql: "select 9 as id into #t; select (select sum(id) from $s.t), (select id from #t); drop table #t", rows: [[3, 9]]}
  - {sql: "create table #t with (distribution = round_robin) as select id from $s.t; select count(*) from #t x join $s.t t on t.id = x.id; drop table #t", is: 2, fabric: CTAS}
  - {sql: "exec('create table #inner (a int)'); select object_id('tempdb..#inner')", is: null, babelfish: keeps the table}
  - {sql: "create table #o (a int); exec('insert into #o values (1)'); select a from #o; drop table #o", is: 1}
  - {sql: "begin tran; create table #r (a int); rollback; select object_id('tempdb..#r')", is: null}
  - {sql: "select 1 as a into ##g", refused: global temporary}
  - {sql: "exec('create table #p (id int); insert into #p select id from $s.t')", refused: "(15816)"}
  - {sql: "create table #u as select id from $s.t", refused: ROUND_ROBIN}
  - {sql: "create table #u with (distribution = round_robin) as select N'a' as a", refused: "(24574)"}
  - {sql: "create table #u with (distribution = round_robin) as select sysdatetime() as a", refused: "(24597)"}
  - {sql: "create table #u with (distribution = round_robin) as select name from sys.schemas", refused: "(15816)"}
  # Columns
  - {sql: ["alter table $s.t add a int, b varchar(2) null", "alter table $s.t drop column v, d", "select * from $s.t"], columns: [id, a, b], babelfish: adds one column at a time}
  - {sql: "alter table $s.t add a int; select a from $s.t", error: 207, babelfish: accepts it}
  - {sql: "alter table $s.t add a int; exec('update $s.t set a = id; select sum(a) from $s.t')", is: 3}
  - {sql: ["alter table $s.t alter column v varchar(9)", "update $s.t set v = 'longer'; select max(v) from $s.t"], is: longer}
  - {sql: ["alter table $s.t alter column id bigint not null", "update $s.t set id = id * 3000000000; select max(id) from $s.t"], is: 6000000000, babelfish: no NOT NULL in ALTER COLUMN}
  - {sql: "alter table $s.t alter column v varchar(2)", refused: ALTER COLUMN}
  - {sql: "alter table $s.t alter column id varchar(20)", refused: ALTER COLUMN}
  - {sql: "alter table $s.t add a int not null", refused: "(24735)"}
  - sql:
      - begin transaction; alter table $s.t add wide bigint
      - update $s.t set wide = id * 10; insert into $s.t (id, wide) values (3, 30)
      - alter table $s.t drop column id; exec sp_rename '$s.t.wide', 'id', 'COLUMN'
      - update $s.t set id = id + 1; delete from $s.t where id = 11; commit
      - select sum(id) from $s.t
    is: 52
  # Keys
  - sql: |
      alter table $s.t add constraint pk primary key nonclustered (id) not enforced;
      insert into $s.t (id) values (1);
      select count(*) from $s.t
    is: 3
    fabric: keys are not enforced
  - {sql: "alter table $s.t add constraint pk primary key nonclustered (id)", refused: NOT ENFORCED}
  - {sql: "create table $s.x (a int primary key nonclustered not enforced)", refused: PRIMARY}
  # Views
  - {sql: ["create view $s.w as with q as (select id from $s.t) select id + 1 as i from q", "select sum(i) from $s.w"], is: 5}
  - {sql: ["create view $s.w as select 1 as a", "create or alter view $s.w (b) as select 2", "select b from $s.w"], is: 2, babelfish: no ALTER VIEW}
  - {sql: ["create view $s.w as select id from $s.t", "drop table $s.t", "select * from $s.w"], error: 208, babelfish: views pin their tables}
  - {sql: "select 1; create view $s.w as select 1 as a", error: 111}
  - {sql: "create view $s.w as select missing from $s.t", error: 207}
  - {sql: ["create view $s.w as select 1 as a", "drop table $s.w"], error: 3705}
  # Renaming
  - {sql: ["exec sp_rename '$s.t', 'x y', 'OBJECT'", "select count(*) from $s.[x y]"], is: 2}
  - {sql: ["sp_rename @objname = '[$s].[t].[v]', @newname = 'w', @objtype = 'COLUMN'", "select * from $s.t"], columns: [id, w, d]}
  - {sql: "create table $s.x (a int); exec sp_rename '$s.x', 't', 'OBJECT'", error: 15335}
  # The catalog
  - sql: |
      select c.name, type_name(c.user_type_id), t.name, c.max_length, c.precision, c.scale, c.is_nullable, c.is_identity
      from sys.columns c join sys.types t on t.user_type_id = c.user_type_id
      where c.object_id = object_id('$s.t') order by c.column_id
    rows: [[id, int, int, 4, 10, 0, 0, 0], [v, varchar, varchar, 3, 0, 0, 1, 0], [d, datetime2, datetime2, 7, 23, 3, 1, 0]]
  - sql: |
      select COLUMN_NAME, DATA_TYPE, IS_NULLABLE, CHARACTER_MAXIMUM_LENGTH, NUMERIC_PRECISION, DATETIME_PRECISION
      from INFORMATION_SCHEMA.COLUMNS where TABLE_SCHEMA = '$s' order by ORDINAL_POSITION
    rows: [[id, int, "NO", null, 10, null], [v, varchar, "YES", 3, null, null], [d, datetime2, "YES", null, null, 3]]
  - {sql: "select o.name, o.type, o.type_desc from sys.objects o join sys.schemas s on s.schema_id = o.schema_id where s.name = '$s'", rows: [[t, "U ", USER_TABLE]]}
  - {sql: "select object_name(object_id) from sys.tables where schema_name(schema_id) = '$s'", is: t}
  - {sql: "select object_id('$s.t', 'V')", is: null, babelfish: ignores the type}
  - {sql: "select SCHEMA_OWNER from INFORMATION_SCHEMA.SCHEMATA where SCHEMA_NAME = '$s'", is: dbo}
  - {sql: "select * from information_schema.tables", error: 208, fabric: names are case-sensitive}
  - {sql: "select * from sys.dm_exec_sessions", refused: sys.dm_exec_sessions}
  - {value: "cast(serverproperty('EngineEdition') as int)", is: 11, fabric: its edition}
  - {value: "cast(databasepropertyex(db_name(), 'Collation') as varchar(128))", is: Latin1_General_100_BIN2_UTF8, fabric: its default collation}
  - {sql: "grant select on $s.t to public; select permission_name, state from sys.database_permissions where major_id = object_id('$s.t')", rows: [[SELECT, G]], babelfish: does not list grants}
  - {sql: "grant select on $s.t to public; revoke select on $s.t from public; select count(*) from sys.database_permissions where major_id = object_id('$s.t')", is: 0}
  # Functions
  - sql:
      - create function $s.f (@a int, @b varchar(2) = 'xyz') returns varchar(9) as begin return (concat(@a + 1, @b)); end
      - select $s.f(id, v), $s.f(1.9, default) from $s.t order by id
    rows: [[2a, 2xy], [3b, 2xy]]
    babelfish: ignores the lengths of parameters
  - sql:
      - create function $s.f (@a int) returns int as begin return (select count(*) from $s.t where id <= @a); end
      - select $s.f(id) from $s.t order by id
    rows: [[1], [2]]
  - {sql: "select $s.missing(1)", error: 4121}
  - {sql: "create function $s.f () returns table as return select 1 as a", refused: table-valued}
  # What fails when the batch is compiled
  - {sql: "alter table $s.t add a int; update x set a = 1 from $s.t x", error: 207, babelfish: accepts it}
  - {sql: "drop table $s.t; create table $s.t (a int); insert into $s.t (a) values (1)", error: 207, babelfish: accepts it}
  - {sql: "alter table $s.t add a int; select 1 as b into $s.x; select count(a) from $s.t, $s.x", is: 0}
  - {sql: "if 1 = 1 create table #twice (a int) else create table #twice (b int)", error: 2714, babelfish: accepts it}
  # Identity values given by hand
  - sql: |
      create table $s.x (i bigint identity, a int); insert into $s.x (a) values (0);
      declare @first bigint = (select max(i) from $s.x);
      set identity_insert $s.x on; insert into $s.x (i, a) values (@first + 1, 1), (@first + 2, 2); set identity_insert $s.x off;
      dbcc checkident (N'[$s].x', reseed);
      insert into $s.x (a) values (3), (4); select count(distinct i) from $s.x
    is: 5
    babelfish: misreads the quoted name
  - {sql: "dbcc checkident ('$s.t', reseed, 0)", refused: bare RESEED}
  - {sql: "set identity_insert $s.t on", error: 8106}
  # Statistics
  - sql:
      - create statistics [s 1] on $s.t ([v]) with fullscan; create statistics s2 on $s.t (d) with sample 5 percent
      - update statistics $s.t [s 1] with fullscan; update statistics $s.t; drop statistics $s.t.s2
      - |
        select s.name, c.name from sys.stats s
        join sys.stats_columns sc on sc.object_id = s.object_id and sc.stats_id = s.stats_id
        join sys.columns c on c.object_id = sc.object_id and c.column_id = sc.column_id
        where s.object_id = object_id('$s.t') and s.user_created = 1
    rows: [[s 1, v]]
    babelfish: no statistics
  - {sql: "create statistics s on $s.t (d); alter table $s.t alter column d datetime2(6)", error: 5074, babelfish: no statistics}
  - {sql: "create statistics s on $s.t (d); alter table $s.t drop column d", error: 5074, babelfish: no statistics}
  - {sql: "create statistics s on $s.t (d); drop statistics $s.t.s; alter table $s.t drop column d; select count(*) from $s.t", is: 2, babelfish: no statistics}
  - {sql: "create statistics s on $s.t (d); create statistics s on $s.t (v)", error: 1927, babelfish: no statistics}
  - {sql: "update statistics $s.t missing", error: 2767, babelfish: no statistics}
  - {sql: "drop statistics $s.t.missing", error: 3701, babelfish: no statistics}
  - {sql: "drop statistics wh.$s.t.s", error: 166, babelfish: no statistics}
  - {sql: "create statistics s on $s.t (d, v)", refused: several columns}
  # What protects a column
  - sql: |
      grant select (v), update (id, d) on $s.t to public with grant option; deny select on $s.t (d) to public;
      revoke update (id) on $s.t from public cascade; alter table $s.t drop column v;
      select permission_name, state, minor_id from sys.database_permissions where major_id = object_id('$s.t') order by 1
    rows: [[SELECT, D, 3], [UPDATE, W, 3]]
    babelfish: does not list grants
  - {sql: "grant delete (v) on $s.t to public", error: 1020}
  - sql: |
      alter table $s.t alter column v add masked with (function = 'email()');
      alter table $s.t alter column d add masked with (function = 'default()'); alter table $s.t alter column d drop masked;
      select name, is_masked, masking_function from sys.masked_columns where object_id = object_id('$s.t')
    rows: [[v, 1, email()]]
    babelfish: no masks
  - sql: |
      create table $s.x (a varchar(5) masked with (function = 'default()') null); alter table $s.x alter column a varchar(9);
      select is_masked from sys.columns where object_id = object_id('$s.x')
    is: 0
    babelfish: no masks
  - sql: |
      alter table $s.t alter column d add masked with (function = 'default()'); alter table $s.t drop column v;
      grant select on $s.t to public; deny select (d) on $s.t to public; create table $s.x as clone of $s.t;
      select state, minor_id from sys.database_permissions where major_id = object_id('$s.x')
      union all select name, column_id from sys.masked_columns where object_id = object_id('$s.x') order by 1
    rows: [[D, 2], [G, 0], [d, 2]]
    fabric: clones
  - {sql: "select count(*) from sys.security_predicates where target_object_id = object_id('$s.t')", is: 0, babelfish: no such view}
