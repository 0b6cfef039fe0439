name: index_history
profile: index_history
config-version: 2

seeds:
  index_history:
    constituent_extracts:
      +column_types: {weight: "decimal(5,4)", updated_at: datetime2(6)}
    company_returns:
      +column_types: {monthly_return: "decimal(7,4)"}

flags:
  send_anonymous_usage_stats: false
