-- Broken links
-- Each broken URL or fragment once, those on the most pages first.

select url, fragment, reason, status, detail, page_count, first_page
from findings
where verdict = 'broken'
order by page_count desc, url, fragment
