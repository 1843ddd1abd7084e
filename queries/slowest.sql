-- Slowest URLs
-- The URLs that took longest to answer.
-- :limit (default 100) how many to list

select url, response_ms, status, content_type, is_internal
from urls
where response_ms is not null and verdict != 'skipped'
order by response_ms desc, url
limit coalesce(nullif(:limit, ''), 100)
