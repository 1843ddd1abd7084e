-- Broken links
-- Each broken URL or fragment once, those on the most pages first.
-- Audit (high): Correct or remove each link, or redirect the old address to its new page.

select url, fragment, reason, status, detail, page_count, first_page
from findings
where verdict = 'broken'
order by page_count desc, url, fragment
