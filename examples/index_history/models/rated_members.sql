-- One row for each stretch in which neither a member's weight nor its rating changed.
select index_code, company, weight, rating, dbt_valid_from as valid_from, dbt_valid_to as valid_to
from {{ scd_join(ref('constituents'), ref('ratings')) }} as stretches
