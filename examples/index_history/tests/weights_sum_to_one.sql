-- The sum can change only where a version starts or ends, so this covers every day.
with changes as (
    select index_code, dbt_valid_from as changed_at from {{ ref('constituents') }}
    union
    select index_code, dbt_valid_to from {{ ref('constituents') }} where dbt_valid_to is not null
)

select changes.index_code, changes.changed_at, sum(c.weight) as total
from changes
left join {{ ref('constituents') }} as c
    on c.index_code = changes.index_code
    and {{ scd_valid_at(ref('constituents'), 'c', 'changes.changed_at') }}
group by changes.index_code, changes.changed_at
having coalesce(sum(c.weight), 0) <> 1
