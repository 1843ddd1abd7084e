-- Missing descriptions
-- Indexable pages with no meta description, or an empty one.
-- Audit (low): Add a meta description, which search results can show under the title.
-- Needs: pages

select url, title
from pages
where indexable is not 0
    and url not in (select page from meta where key = 'description' and trim(value) != '')
order by url
