snapshots:
  - name: customer_history
    relation: ref('customers')
    config:
      unique_key: customer_id
      strategy: timestamp
      updated_at: updated_at
      hard_deletes: invalidate
