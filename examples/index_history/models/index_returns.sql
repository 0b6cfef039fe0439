-- Each month's return, with the members and weights of that month. Today's members give
-- another figure, which forgets every company that has since failed.
with as_it_was as (
    select c.index_code, r.month_start, sum(c.weight * r.monthly_return) as index_return
    from {{ ref('company_returns') }} as r
    join {{ ref('constituents') }} as c
        on c.company = r.company
        and {{ scd_valid_at(ref('constituents'), 'c', 'r.month_start') }}
    group by c.index_code, r.month_start
),

with_hindsight as (
    select c.index_code, r.month_start, sum(c.weight * r.monthly_return) as index_return
    from {{ ref('company_returns') }} as r
    join {{ scd_current(ref('constituents')) }} as c on c.company = r.company
    group by c.index_code, r.month_start
)

select
    w.index_code,
    w.month_start,
    cast(w.index_return as decimal(7, 4)) as index_return,
    cast(h.index_return as decimal(7, 4)) as with_todays_members
from as_it_was as w
left join with_hindsight as h on h.index_code = w.index_code and h.month_start = w.month_start
