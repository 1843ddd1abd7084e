-- Deepest pages
-- The pages that are the most clicks away from a start page.
-- :limit (default 100) how many to list

select url, depth, title
from pages
order by depth desc, url
limit coalesce(nullif(:limit, ''), 100)
