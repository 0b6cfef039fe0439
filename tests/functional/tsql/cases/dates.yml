cases:
  # Rounding
  - {value: "cast('2024-01-02 03:04:05.9999996' as datetime2(6))", is: "2024-01-02 03:04:06"}
  - {value: "cast('2024-01-02 23:59:59.5' as datetime2(0))", is: "2024-01-03 00:00:00"}
  - {value: "cast('2024-01-02 03:04:05.16' as datetime2(1))", is: "2024-01-02 03:04:05.200000"}
  - {value: "cast('2024-01-02 03:04:05.126' as datetime2(2))", is: "2024-01-02 03:04:05.130000"}
  - {value: "cast('2024-01-02 03:04:05.1236' as datetime2(3))", is: "2024-01-02 03:04:05.124000"}
  - {value: "cast('2024-01-02 03:04:05.12346' as datetime2(4))", is: "2024-01-02 03:04:05.123500"}
  - {value: "cast('2024-01-02 03:04:05.123456' as datetime2(5))", is: "2024-01-02 03:04:05.123460"}
  - {value: "convert(datetime2(0), '2024-01-02 03:04:05.6', 121)", is: "2024-01-02 03:04:06"}
  - {value: "cast('2024-01-02 03:04:05.002' as datetime)", is: "2024-01-02 03:04:05.003000"}
  - {value: "cast('2024-01-02 23:59:59.999' as datetime)", is: "2024-01-03 00:00:00"}
  - {value: "cast('2024-01-02 03:04:31' as smalldatetime)", is: "2024-01-02 03:05:00"}
  - {value: "cast('9999-12-31' as datetime2(7))", is: "9999-12-31 00:00:00"}
  - {value: "cast('9999-12-31 23:59:59.999999' as datetime2(6))", is: "9999-12-31 23:59:59.999999"}
  - {value: "cast(cast('9999-12-31 23:59:59.9999999' as datetime2(7)) as datetime2(6))", is: "9999-12-31 23:59:59.999999"}
  - {value: "cast('0001-01-01' as datetime2(6))", is: "0001-01-01 00:00:00"}
  - {value: "datepart(nanosecond, cast('2024-01-02 03:04:05.1234567' as datetime2(7)))", is: 123456700, babelfish: six digits}
  - {value: "cast(cast('2024-01-02 03:04:05.1234567' as datetime2) as varchar(30))", is: "2024-01-02 03:04:05.1234567", babelfish: six digits}
  - {value: "cast(cast('2024-01-02 23:59:59.9' as datetime2(3)) as date)", is: "2024-01-02"}
  - {value: "cast(cast('2024-01-02 03:04:05.6' as datetime2(3)) as time(0))", is: "03:04:06"}
  # From text
  - {value: "cast('20240102' as date)", is: "2024-01-02"}
  - {value: "cast('1/2/2024' as date)", is: "2024-01-02"}
  - {value: "convert(date, '1/2/2024', 103)", is: "2024-02-01"}
  - {value: "convert(date, '20240102', 112)", is: "2024-01-02"}
  - {value: "cast('Jan 2 2024 3:04PM' as datetime2(0))", is: "2024-01-02 15:04:00"}
  - {value: "convert(datetime2(6), '2024-01-02T03:04:05', 126)", is: "2024-01-02 03:04:05"}
  - {value: "cast('2024-01-02T03:04:05+02:00' as datetime2(0))", is: "2024-01-02 03:04:05"}
  - {value: "cast('03:04' as time(0))", is: "03:04:00"}
  - {value: "cast('' as date)", is: "1900-01-01", babelfish: refuses empty text}
  - {value: "cast('2024-02-30' as date)", error: 241}
  - {value: "cast('soon' as date)", error: 241}
  - {value: "try_cast('2024-02-30' as date)", is: null}
  - {value: "try_cast('infinity' as datetime2(6))", is: null}
  - {value: "isdate('2024-01-02') + isdate('x') * 10", is: 1}
  - {holds: "cast('2024-01-02' as date) < '2024-01-10'", is: true}
  - {holds: "cast('2024-01-02' as date) = cast('2024-01-02' as datetime2(7))", is: true}
  - {value: "try_cast('z' as date)", is: null}
  - {value: "{d '2024-01-02'}", refused: ODBC escape}
  # To text
  - {value: "cast(cast('2024-01-02 03:04:05' as datetime2(6)) as varchar(30))", is: "2024-01-02 03:04:05.000000", babelfish: spells times differently}
  - {value: "cast(cast('2024-01-02 03:04:05' as datetime2(0)) as varchar(30))", is: "2024-01-02 03:04:05"}
  - {value: "cast(cast('2024-01-02 15:04:05' as datetime) as varchar(30))", is: "Jan  2 2024  3:04PM", babelfish: spells times differently}
  - {value: "convert(varchar(30), cast('2024-01-02 03:04:05.12' as datetime2(3)), 121)", is: "2024-01-02 03:04:05.120", babelfish: spells times differently}
  - {value: "convert(varchar(30), cast('2024-01-02 03:04:05.12' as datetime2(6)), 121)", is: "2024-01-02 03:04:05.120000"}
  - {value: "convert(varchar(30), cast('2024-01-02' as date), 121)", is: "2024-01-02"}
  - {value: "convert(varchar(30), cast('2024-01-02 03:04:05.6' as datetime2(6)), 120)", is: "2024-01-02 03:04:05", babelfish: spells times differently}
  - {value: "convert(varchar(30), cast('2024-01-02 03:04:05' as datetime2(6)), 126)", is: "2024-01-02T03:04:05", babelfish: spells times differently}
  - {value: "convert(varchar(30), cast('2024-01-02 03:04:05.5' as datetime2(3)), 127)", is: "2024-01-02T03:04:05.500", babelfish: spells times differently}
  - {value: "convert(varchar(10), cast('2024-01-02 03:04:05' as datetime2(6)), 120)", is: "2024-01-02"}
  - {value: "convert(varchar(30), cast('2024-01-02' as date), 3)", is: 02/01/24}
  - {value: "convert(varchar(30), cast('2024-01-02' as date), 101)", is: 01/02/2024}
  - {value: "convert(varchar(30), cast('2024-01-02' as date), 106)", is: 02 Jan 2024}
  - {value: "convert(int, convert(char(8), cast('2024-01-02' as date), 112))", is: 20240102}
  - {value: "convert(varchar(8), cast('2024-01-02 03:04:05' as datetime), 108)", is: "03:04:05"}
  - {value: "convert(varchar(30), cast('2024-01-02' as date), 130)", refused: style 130}
  # Parts and arithmetic
  - {value: "dateadd(day, 1, cast('2024-01-31' as date))", is: "2024-02-01"}
  - {value: "dateadd(month, 1, cast('2024-01-31' as date))", is: "2024-02-29"}
  - {value: "dateadd(yy, -1, cast('2024-02-29 10:00' as datetime2(0)))", is: "2023-02-28 10:00:00"}
  - {value: "dateadd(day, 1, '2024-01-31')", is: "2024-02-01 00:00:00"}
  - {value: "dateadd(microsecond, 1, cast('2024-01-02' as datetime2(6)))", is: "2024-01-02 00:00:00.000001"}
  - {value: "dateadd(nanosecond, -1000, cast('2024-01-02' as datetime2(6)))", is: "2024-01-01 23:59:59.999999"}
  - {value: "dateadd(hour, 25, cast('23:30' as time(0)))", is: "00:30:00"}
  - {value: "dateadd(hour, 1, cast('2024-01-02' as date))", error: 9810}
  - {value: "dateadd(day, 1, cast('9999-12-31' as datetime2(6)))", error: 517}
  - {value: "dateadd(month, datediff(month, 0, '2024-02-15'), 0)", is: "2024-02-01 00:00:00"}
  - {value: "cast('2024-01-02' as datetime) + 1", is: "2024-01-03 00:00:00"}
  - {value: "cast('2024-01-02' as date) + 1", error: 206, babelfish: accepts it}
  - {value: "datediff(week, '2024-01-06', '2024-01-07')", is: 1, babelfish: counts elapsed time}
  - {value: "datediff(year, '2023-12-31', '2024-01-01')", is: 1}
  - {value: "datediff(quarter, '2024-03-31', '2024-04-01')", is: 1, babelfish: counts elapsed time}
  - {value: "datediff(day, '2024-01-02 23:59', '2024-01-01 00:01')", is: -1}
  - {value: "datediff(hour, '2024-01-02 00:59', '2024-01-02 01:00')", is: 1}
  - {value: "datediff(millisecond, '2000-01-01', '2024-01-01')", error: 535}
  - {value: "datediff_big(microsecond, cast('2000-01-01' as datetime2(6)), cast('2000-01-02' as datetime2(6)))", is: 86400000000}
  - {value: "datepart(weekday, '2024-01-07')", is: 1}
  - {value: "datepart(week, '2024-01-07')", is: 2}
  - {value: "datepart(week, '2022-01-01')", is: 1}
  - {value: "datepart(iso_week, '2023-01-01')", is: 52}
  - {value: "datepart(dayofyear, '2024-02-01') + datepart(quarter, '2024-12-01')", is: 36}
  - {value: "datepart(microsecond, cast('2024-01-02 03:04:05.123456' as datetime2(6)))", is: 123456}
  - {value: "(select year(d) + month(d) + day(d) from (values (cast('2024-03-02' as date))) v (d))", is: 2029}
  - {value: "datename(month, '2024-01-07') + datename(weekday, '2024-01-07')", is: JanuarySunday}
  - {value: "datetrunc(month, cast('2024-02-15' as date))", is: "2024-02-01"}
  - {value: "datetrunc(week, cast('2024-01-10 05:00' as datetime2(0)))", is: "2024-01-07 00:00:00"}
  - {value: "eomonth('2024-01-15', 1)", is: "2024-02-29"}
  - {value: "datefromparts(2024, 2, 29)", is: "2024-02-29"}
  - {value: "datefromparts(2023, 2, 29)", error: 289}
  - {value: "datetime2fromparts(2024, 1, 2, 3, 4, 5, 6, 3)", is: "2024-01-02 03:04:05.006000"}
  - {value: "timefromparts(3, 4, 5, 0, 0)", is: "03:04:05"}
  # Offsets
  - {value: "cast('2024-01-02 03:04:05 +05:30' as datetimeoffset(0))", is: "2024-01-02 03:04:05+05:30"}
  - {value: "cast(cast('2024-01-02 03:04:05 -05:30' as datetimeoffset(0)) as varchar(40))", is: "2024-01-02 03:04:05 -05:30"}
  - {value: "switchoffset(cast('2024-01-02 03:00 +05:00' as datetimeoffset(0)), '+00:00')", is: "2024-01-01 22:00:00+00:00"}
  - {value: "todatetimeoffset(cast('2024-01-02' as datetime2(0)), -60)", is: "2024-01-02 00:00:00-01:00"}
  - {value: "datepart(tzoffset, cast('2024-01-02 03:00 +05:00' as datetimeoffset))", is: 300}
  - {holds: "cast('2024-01-02 05:00 +05:00' as datetimeoffset) = cast('2024-01-02 00:00Z' as datetimeoffset)", is: true}
  - {value: "cast('2024-07-01 12:00' as datetime2(0)) at time zone 'W. Europe Standard Time'", is: "2024-07-01 12:00:00+02:00"}
  - {value: "cast('2024-01-01 12:00' as datetime2(0)) at time zone 'Eastern Standard Time' at time zone 'UTC'", is: "2024-01-01 17:00:00+00:00"}
  - {value: "cast('2022-03-27 02:01' as datetime2(0)) at time zone 'Central European Standard Time'", is: "2022-03-27 03:01:00+02:00", babelfish: takes the later offset}
  - {value: "cast('2022-10-30 02:00' as datetime2(0)) at time zone 'Central European Standard Time'", is: "2022-10-30 02:00:00+02:00", babelfish: takes the later offset}
  - {value: "sysdatetime() at time zone 'Europe/Paris'", refused: Europe/Paris}
  # The clock
  - {value: "nullif(cast(sysdatetime() as datetime2(6)), cast(sysdatetime() as datetime2(6)))", is: null}
  - {sql: "select count(*) from (select datediff(day, d, getdate()) as age from (values ('2024-01-01')) v (d) group by datediff(day, d, getdate())) q", is: 1}
  - {holds: "current_date = cast(sysdatetime() as date)", is: true, fabric: CURRENT_DATE}
  - {holds: "abs(datediff(second, getutcdate(), sysutcdatetime())) < 5", is: true}
  - {holds: "len(convert(varchar(40), getdate(), 121)) = 23", is: true}
  - sql: |
      begin transaction
      declare @first datetime2(6) = sysdatetime(), @turns int = 0
      while @turns < 2000 and cast(sysdatetime() as datetime2(6)) = @first set @turns += 1
      commit
      select iif(@turns < 2000, 1, 0)
    is: 1
  # FORMAT
  - {value: "format(cast('2024-01-02 15:04:05' as datetime2(0)), 'yyyy-MM-dd HH:mm:ss')", is: "2024-01-02 15:04:05", babelfish: FORMAT needs system locales}
  - {value: "format(cast('2024-01-02' as date), 'ddd d MMMM yy')", is: Tue 2 January 24, babelfish: FORMAT needs system locales}
  - {value: "format(cast('2024-01-02' as date), 'yyyyMM', 'en-US')", is: "202401", babelfish: FORMAT needs system locales}
  - {value: "format(1234.565, 'N2')", is: "1,234.57", babelfish: FORMAT needs system locales}
  - {value: "format(-7, '000')", is: "-007", babelfish: FORMAT needs system locales}
  - {value: "format(7, 'D3')", is: "007", babelfish: FORMAT needs system locales}
  - {value: "format(getdate(), 'yyyy', 'de-DE')", refused: culture}
  - {value: "format(1, '#,##0;(#)')", refused: FORMAT}
