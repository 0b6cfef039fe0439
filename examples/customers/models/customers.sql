-- Stands in for a source system, which only knows today's state.
select customer_id, name, city, updated_at
from {{ ref('crm_days') }}
where as_of = '{{ var("day") }}'
