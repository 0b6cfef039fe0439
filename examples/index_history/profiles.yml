index_history:
  target: local
  outputs:
    local:
      type: fabricscd
      path: warehouse.duckdb
      database: wh
      schema: dbo
