-- Missing titles
-- Pages with no title, or an empty one.

select url, depth
from pages
where coalesce(title, '') = ''
order by url
