-- Missing descriptions
-- Pages with no meta description, or an empty one.

select url, title
from pages
where url not in (select page from meta where key = 'description' and trim(value) != '')
order by url
