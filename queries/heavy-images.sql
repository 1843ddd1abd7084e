-- Heavy images
-- Images that are slow to load, the largest first.
-- :kb (default 200) list images of more than this many kilobytes
-- Audit (low): Scale each image down, or save it as WebP or AVIF.
-- Needs: pages, page facts

select url, bytes, times_found, content_type, first_page
from urls
where content_type like 'image/%' and verdict in ('ok', 'redirect')
    and bytes > 1024 * coalesce(nullif(:kb, ''), 200)
order by bytes desc, url
