-- Missing titles
-- Pages with no title, or an empty one.
-- Audit (high): Give each page a title, which browser tabs and search results show.

select url, depth
from pages
where coalesce(title, '') = ''
order by url
