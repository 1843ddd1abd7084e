-- Missing titles
-- Pages with no title, or an empty one.
-- Audit (high): Give each page a title, which browser tabs and search results show.
-- Needs: pages

select url, depth
from pages
where coalesce(title, '') = ''
    -- A page that only refreshes to another is a redirect.
    and url not in (select url from hops where location is not null)
order by url
