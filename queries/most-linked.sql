-- Most linked URLs
-- The URLs that the site links to most often.
-- :limit (default 100) how many to list

select url, times_found, verdict, content_type
from urls
where times_found > 0
order by times_found desc, url
limit coalesce(nullif(:limit, ''), 100)
