# Each source stacks monthly extracts. `extract_time` records them in order of their dates.
snapshots:
  # Joiners and leavers are both dated by their extract, so the weights always sum to 100%.
  # `updated_at` would date a joiner by its announcement.
  - name: constituents
    relation: ref('constituent_extracts')
    config:
      unique_key: [index_code, company]
      strategy: check
      check_cols: [weight]
      hard_deletes: invalidate
      meta:
        scd: {extract_time: extract_date, delete_scope: [index_code]}
    data_tests: [scd_healthy]

  # The feed has no reliable timestamp, and page_views changes all the time.
  - name: ratings
    relation: ref('rating_inbox')
    config:
      unique_key: company
      strategy: check
      check_cols: all
      hard_deletes: new_record
      meta:
        scd: {extract_time: extract_date, check_except: [page_views]}
    data_tests: [scd_healthy]
