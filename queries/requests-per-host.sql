-- Requests per host
-- How many requests the crawl sent to each origin, and what came of its robots.txt.

select origin, is_internal, requests, robots, crawl_delay
from hosts
order by requests desc, origin
