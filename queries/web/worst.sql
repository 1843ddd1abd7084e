-- The worst problems
-- Broken before unverified, then those on the most pages.

select url, fragment, verdict, reason, status, page_count, meaning
from findings left join reasons using (reason)
where verdict in ('broken', 'unverified')
order by verdict, page_count desc, url, fragment
limit 10
