-- Missing descriptions
-- Pages with no meta description, or an empty one.
-- Audit (low): Add a meta description, which search results can show under the title.

select url, title
from pages
where url not in (select page from meta where key = 'description' and trim(value) != '')
order by url
