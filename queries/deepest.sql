-- Deepest pages
-- The pages that take the most clicks to reach from a target or the front page.
-- :limit (default 100) how many to list

select url, clicks, depth, title
from pages
where clicks is not null
order by clicks desc, url
limit coalesce(nullif(:limit, ''), 100)
