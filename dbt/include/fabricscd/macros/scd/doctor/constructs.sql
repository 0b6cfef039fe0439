{#
  What `scd_doctor` tries beyond what its rehearsals send.
  Each construct has a `name`, which docs/doctor.md lists, and

    steps     batches to run first. The table `numbers` in the schema `scratch` holds (1, a), (2, A) and (3, b)
    temp      statements in the answer's own batch, where a temporary table or `@answer` can be filled
    answer    an expression that must give the text `expected`
    fabric    true if no other server is sent it; `not_babelfish` is for what that test server alone is spared
#}
{% macro scd_constructs(probe, scratch) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {{ return(
    scd.scd_staging_constructs(probe, scratch) + scd.scd_definition_constructs(probe, scratch)
    + scd.scd_catalog_constructs(probe, scratch) + scd.scd_query_constructs(scratch) + scd.scd_value_constructs()
  ) }}
{% endmacro %}


{% macro scd_staging_constructs(probe, scratch) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set numbers = scratch ~ '.numbers' %}
  {% set stage = scd.scd_create_table_sql(probe, '#scd__doctor', '', 'n + 1 as n', numbers) ~ '\n' %}
  {% set total = '(select sum(n) from ' ~ numbers ~ ')' %}
  {% set merge = 'merge into ' ~ numbers ~ ' as t using #scd__doctor as s on s.n = t.n '
    ~ "when matched then update set word = 'm' when not matched then insert (n) values (s.n)" %}
  {% set refill = 'with c as (select 5 as n) insert into ' ~ numbers ~ ' (n) select n from (select n from c) as m;' %}
  {% set label = ' ' ~ scd.scd_option_sql('scd_doctor') ~ ';\n' %}
  {{ return([
    {'name': 'DELETE and INSERT from a #temp table', 'answer': total, 'expected': '10',
      'temp': stage ~ 'delete from ' ~ numbers ~ ' where exists (select 1 from #scd__doctor as s where s.n = '
        ~ 'numbers.n); insert into ' ~ numbers ~ ' (n) select n from #scd__doctor;'},
    {'name': 'a parameter into a #temp table', 'answer': '(select max(n) from #scd__doctor)', 'expected': '7',
      'temp': stage ~ "exec sp_executesql N'insert into #scd__doctor values (@n)', N'@n int', 7;"},
    {'name': 'TRUNCATE, then WITH and INSERT, in a transaction', 'answer': total, 'expected': '5',
      'steps': ['begin transaction; truncate table ' ~ numbers ~ '; ' ~ refill ~ ' commit transaction;']},
    {'name': 'DELETE, then WITH and INSERT, in a transaction', 'answer': total, 'expected': '5',
      'steps': ['begin transaction; delete from ' ~ numbers ~ '; ' ~ refill ~ ' commit transaction;']},
    {'name': 'MERGE that deletes what the source lacks', 'fabric': true, 'answer': total, 'expected': '3',
      'steps': ['merge into ' ~ numbers ~ ' as t using (select 2 as n) as s on s.n = t.n '
        ~ 'when not matched by source and (t.n > 1) then delete;']},
    {'name': 'OPTION (LABEL) on each kind of write', 'fabric': true, 'answer': total, 'expected': '20',
      'temp': scd.scd_create_table_sql(probe, '#scd__doctor', '', 'n + 1 as n', numbers, [], 'scd_doctor') ~ [
        merge, 'delete from ' ~ numbers ~ ' where n = 4', 'insert into ' ~ numbers ~ ' (n) values (5)',
        'insert into ' ~ numbers ~ ' (n) select n from #scd__doctor', '',
      ] | join(label)},
  ]) }}
{% endmacro %}


{% macro scd_definition_constructs(probe, scratch) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set numbers, other = scratch ~ '.numbers', scratch ~ '.other' %}
  {% set begin, commit = 'begin transaction;\n', ';\ncommit transaction;' %}
  {% set column = '(select %s from sys.columns where object_id = object_id(' ~ scd.scd_literal(numbers) ~ ') and %s)' %}
  {% set alter = 'alter table ' ~ numbers ~ ' alter column ' %}
  {% set widen = alter ~ 'word ' ~ scd.scd_column_type_sql(probe, scd.scd_type('varchar', 9)) %}
  {% set rename = "exec sp_rename '" ~ numbers ~ "', 'other', 'OBJECT'" %}
  {% set view = 'create or alter view ' ~ scratch ~ '.shown as select ' %}
  {% set function = 'create or alter function ' ~ scratch ~ '.twice (@n int) returns int as begin return @n * ' %}
  {{ return([
    {'name': 'ALTER COLUMN in a transaction', 'steps': [begin ~ widen ~ commit],
      'answer': column | format('max_length', "name = 'word'"), 'expected': '9'},
    {'name': 'ALTER COLUMN to allow NULL', 'steps': [alter ~ 'n int null'], 'not_babelfish': true,
      'answer': column | format('is_nullable', "name = 'n'"), 'expected': '1'},
    {'name': 'DROP STATISTICS in a transaction', 'answer': column | format('max_length', "name = 'word'"),
      'steps': ['create statistics words on ' ~ numbers ~ ' (word) with fullscan',
        begin ~ 'drop statistics ' ~ numbers ~ '.words;\n' ~ widen ~ commit],
      'expected': '9', 'not_babelfish': true},
    {'name': 'sp_rename of a table in a transaction', 'answer': '(select sum(n) from ' ~ other ~ ')', 'expected': '6',
      'steps': [begin ~ rename ~ ';\nrollback transaction;', begin ~ rename ~ commit]},
    {'name': 'a clone in a transaction', 'fabric': true, 'answer': '(select sum(n) from ' ~ other ~ ')',
      'steps': [begin ~ scd.scd_copy_table_sql(probe, other, numbers) ~ '\ncommit transaction;'], 'expected': '6'},
    {'name': 'CREATE OR ALTER VIEW', 'steps': [view ~ '1 as n', view ~ '2 as n'], 'not_babelfish': true,
      'answer': '(select n from ' ~ scratch ~ '.shown)', 'expected': '2'},
    {'name': 'CREATE OR ALTER FUNCTION', 'steps': [function ~ '1 end', function ~ '2 end'], 'not_babelfish': true,
      'answer': scratch ~ '.twice(4)', 'expected': '8'},
  ]) }}
{% endmacro %}


{% macro scd_catalog_constructs(probe, scratch) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set numbers, id = scratch ~ '.numbers', "object_id('" ~ scratch ~ ".numbers')" %}
  {{ return([
    {'name': 'clustering columns, through an OUTPUT parameter', 'fabric': true, 'expected': 'word, n',
      'steps': [scd.scd_create_table_sql(probe, scratch ~ '.other', '', '*', numbers, ['word', 'n'])],
      'temp': "declare @edition int = 11, @table int = object_id('" ~ scratch ~ ".other'), @clustering nvarchar(4000);"
        ~ '\n' ~ scd.scd_read_clustering_sql(), 'answer': '@clustering'},
    {'name': 'sys.database_permissions and sys.columns.is_masked', 'expected': '0',
      'answer': '(select count(*) from sys.columns as c left join sys.database_permissions as p on p.major_id = '
        ~ 'c.object_id where c.object_id = ' ~ id ~ ' and (c.is_masked = 1 or p.major_id is not null))'},
    {'name': 'sys.masked_columns', 'expected': '0', 'not_babelfish': true,
      'answer': '(select count(masking_function) from sys.masked_columns where object_id = ' ~ id ~ ')'},
    {'name': 'sys.security_predicates', 'expected': '0', 'not_babelfish': true,
      'answer': '(select count(*) from sys.security_predicates where target_object_id = ' ~ id ~ ')'},
    {'name': 'sys.sql_modules', 'steps': ['create view ' ~ scratch ~ '.shown as select 4711 as n'], 'expected': '1',
      'answer': "(select count(*) from sys.sql_modules where object_id = object_id('" ~ scratch
        ~ ".shown') and definition like '%4711%')"},
  ]) }}
{% endmacro %}


{% macro scd_query_constructs(scratch) %}
  {% set numbers = scratch ~ '.numbers' %}
  {% set sum_of = '(select sum(x) from (select %s as x from ' ~ numbers ~ ' as t%s) as each_row)' %}
  {% set whole = 'rows between unbounded preceding and unbounded following' %}
  {{ return([
    {'name': 'FIRST_VALUE and LAST_VALUE', 'expected': '39', 'answer': sum_of | format(
      'first_value(n) over (order by n rows unbounded preceding) * 10'
      ~ ' + last_value(n) over (order by n ' ~ whole ~ ')', ''
    )},
    {'name': 'a join with VALUES', 'expected': '9',
      'answer': sum_of | format('t.n', ' join (values (0), (2)) as d (n) on d.n < t.n')},
    {'name': 'a cast that CASE keeps from failing', 'expected': '6',
      'answer': sum_of | format("coalesce(cast(case when n > 3 then concat('text', n) end as int), n)", '')},
    {'name': 'COLLATE in an expression', 'fabric': true, 'expected': '1', 'answer': sum_of | format('n',
      " where word collate Latin1_General_100_BIN2_UTF8 = 'a'")},
  ]) }}
{% endmacro %}


{% macro scd_value_constructs() %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set noon = scd.scd_time_sql('2026-07-01 12:00:00') %}
  {% set eastern = noon ~ " at time zone 'Eastern Standard Time'" %}
  {% set text = scd.scd_type('varchar', 40) %}
  {{ return([
    {'name': 'SWITCHOFFSET, TRY_CAST and PATINDEX', 'expected': '2026-07-01 10:00:00.123456',
      'answer': scd.scd_instant_sql("'2026-07-01T12:00:00.1234569+02:00'", text)},
    {'name': 'DATEPART(nanosecond)', 'expected': '999000', 'answer': 'datepart(microsecond, '
      ~ scd.scd_cut_digits_sql(scd.scd_time_sql('2026-07-01 12:00:00.999999'), 3) ~ ')'},
    {'name': 'AT TIME ZONE', 'expected': '16',
      'answer': 'datepart(hour, cast(' ~ eastern ~ " at time zone 'UTC' as datetime2(6)))"},
    {'name': 'DATEPART(tzoffset)', 'answer': 'datepart(tzoffset, ' ~ eastern ~ ')', 'expected': '-240'},
    {'name': 'DATEDIFF_BIG', 'expected': '43200000000',
      'answer': 'datediff_big(microsecond, ' ~ scd.scd_time_sql('2026-07-01') ~ ', ' ~ noon ~ ')'},
    {'name': 'CONVERT style 2', 'answer': 'convert(varchar(9), 0x0AFF, 2)', 'expected': '0AFF'},
    {'name': 'CONVERT style 3', 'expected': '3.0000000000000004',
      'answer': 'left(ltrim(convert(varchar(30), cast(0.1 as float) + cast(0.2 as float), 3)), 18)'},
    {'name': 'a hash as a bigint', 'expected': '919145239626757800',
      'answer': scd.scd_md5_number_sql("'a'", 'bigint') ~ ' & cast(9223372036854775807 as bigint)'},
  ]) }}
{% endmacro %}


{# Either answer is fine: a run that catches the refusal stages in an ordinary table. #}
{% macro scd_construct_elsewhere(probe, table) %}
  {% set scd = dbt if dbt.scd_quote else fabricscd %}
  {% set refused = 'refused with 15816, which TRY catches' %}
  {% set stage = scd.scd_create_table_sql(probe, '#scd__doctor', '', '1 as n', table ~ ' where 1 = 0') %}
  {{ return({
    'name': 'a #temp table from another database', 'answer': '@answer', 'expected': ['allowed', refused],
    'skip': none if table else 'name a table there with `database`, `schema` and `table`',
    'temp': 'begin try\n' ~ stage ~ "\nset @answer = 'allowed';\nend try\nbegin catch\n"
      ~ "if error_number() <> 15816 throw;\nset @answer = '" ~ refused ~ "';\nend catch;",
  }) }}
{% endmacro %}
