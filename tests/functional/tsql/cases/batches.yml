tables: |
  create table $s.t (id int);
  insert into $s.t values (1), (2);
cases:
  # Variables
  - {sql: "declare @a int = 1, @b varchar(2) = 'abc'; set @a += 1; select @a, @b", rows: [[2, ab]]}
  - {sql: "declare @n int = (select count(*) from $s.t) select @n", is: 2}
  - {sql: "declare @a int, @b int; select @a = min(id), @b = max(id) from $s.t; select @a, @b", rows: [[1, 2]]}
  - {sql: "declare @a int = 5; select @a = id from $s.t where id > 9; select @a", is: 5}
  - {sql: "declare @a int = 5; set @a = (select id from $s.t where id > 9); select @a", is: null}
  - {sql: "declare @a int = 0; select @a = @a + id from $s.t", refused: reads a variable}
  - sql: |
      declare @f float = 0.1e0 / 3, @d decimal(38, 20) = -1.5, @b varbinary(4) = 0x005C27FF, @x bit = 1,
        @t datetime2(6) = '0001-01-01 00:00:00.000001', @o datetimeoffset(0) = '2024-01-02 00:00 -01:00'
      select iif(@f = 0.1e0 / 3, 1, 0), @d, @b, @x, @t, @o
    rows: [[1, "-1.50000000000000000000", "0x005C27FF", 1, "0001-01-01 00:00:00.000001", "2024-01-02 00:00:00-01:00"]]
  - {sql: "select @missing", error: 137}
  - {sql: "declare @a int = 1; exec('select @a')", error: 137}
  - {sql: "declare @t table (a int)", refused: table variable}
  - {sql: "update $s.t set id = 0; select @@rowcount", is: 2}
  # Control flow
  - {sql: "if 1 = 0 begin select 1 end select 2", is: 2}
  - {sql: "if 1 = 0 delete from $s.t where id = 1\nselect count(*) from $s.t", is: 2}
  - {sql: "if 1 = 1 delete from $s.t where id = 1\nselect count(*) from $s.t", is: 1}
  - {sql: "begin transaction if @@trancount > 0 commit transaction select @@trancount", is: 0}
  - {sql: "if 1 = 0 begin select 1; end else begin select 2; end", is: 2}
  - {sql: "if null = 1 select 1; else if exists (select 1 from $s.t) select 2; else select 3;", is: 2}
  - {sql: "if (select count(*) from $s.t) > 1 and not exists (select 1 from $s.t where id = 9) select 1", is: 1}
  - sql: |
      declare @i int = 0, @sum int = 0
      while 1 = 1 begin
        set @i += 1
        if @i = 2 continue
        if @i > 4 break
        set @sum += @i
      end
      select @sum
    is: 8
  - {sql: "select 1; return; select 2", is: 1}
  - {sql: "set nocount on; print 'x'; select 1; set nocount off", is: 1}
  - {sql: "select 1\ngo\nselect 2", refused: GO}
  # Errors
  - {sql: "if 1 = 1 begin throw 50123, 'x', 1; end", error: 50123}
  - {sql: "begin try throw 50001, 'it''s', 2; end try begin catch select error_number(), error_message(), error_state() end catch", rows: [[50001, "it's", 2]]}
  - {sql: "begin try select 1 / 0 end try begin catch throw; end catch", error: 8134}
  - {sql: "begin try raiserror('%s %d', 16, 1, 'a', 2) end try begin catch select error_message() end catch", is: a 2}
  - {sql: "raiserror('x', 16, 1)", error: 50000}
  - {sql: "raiserror('x', 'high', 1)", refused: integer severity}
  - {sql: "select 1; select 1 / 0", error: 8134}
  - {sql: "begin try select * from $s.missing end try begin catch select 1 end catch", error: 208}
  - {sql: "begin try exec('select * from $s.missing') end try begin catch select error_number() end catch", is: 208, babelfish: has its own error numbers}
  # Transactions
  - sql: |
      begin try
        begin transaction;
        delete from $s.t;
        insert into $s.t values (1 / 0);
        commit transaction;
      end try
      begin catch
        if @@trancount > 0 rollback transaction;
      end catch
      select @@trancount, count(*) from $s.t
    rows: [[0, 2]]
  - {sql: ["begin transaction; delete from $s.t", "rollback", "select count(*) from $s.t"], is: 2}
  - {sql: "commit", error: 3902}
  - {sql: "rollback", error: 3903}
  - {sql: "begin transaction; begin transaction", refused: nested}
  - {sql: "begin transaction; save transaction a", refused: SAVE}
  - {sql: "set xact_abort on", refused: XACT_ABORT}
  - {sql: "select xact_state()", refused: XACT_STATE}
  - {sql: "exec sp_getapplock 'a', 'Exclusive'", refused: sp_getapplock}
  # Dynamic SQL
  - {sql: "exec('select ' + '''a''')", is: a}
  - {sql: "declare @sql varchar(max) = 'select count(*) from $s.t'; exec(@sql)", is: 2}
  - {sql: "declare @out int; exec sp_executesql N'set @b = @a + 1', N'@a int, @b int output', 1, @b = @out output; select @out", is: 2}
