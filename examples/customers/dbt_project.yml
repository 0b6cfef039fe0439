name: customers
profile: customers
config-version: 2

vars:
  day: "2026-03-01"

flags:
  send_anonymous_usage_stats: false
