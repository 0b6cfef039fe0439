-- Ratings by the date they took effect. Cedar's B of 20 January was later corrected to BB.
select company, rating, scd_effective_from as effective_from, scd_effective_to as effective_to
from {{ scd_effective(ref('ratings'), 'effective_date') }} as periods
