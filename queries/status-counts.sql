-- Status counts
-- How many URLs ended with each HTTP status, where an empty status stands for no answer or no request.

select status, count(*) as urls, sum(is_internal) as internal, sum(not is_internal) as external,
    sum(times_found) as links
from urls
group by status
order by status nulls last
