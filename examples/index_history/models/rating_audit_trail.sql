-- Every change to a rating after the first load, dated when it was recorded.
select company, scd_changed_at as recorded_at, scd_change as change, previous_rating, rating
from {{ scd_changes(ref('ratings'), since='2026-01-01', previous=['rating']) }} as changes
