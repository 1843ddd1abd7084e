-- Largest pages
-- The pages with the most bytes of HTML, after decompression.
-- :limit (default 100) how many to list

select url, bytes, title
from pages
order by bytes desc, url
limit coalesce(nullif(:limit, ''), 100)
