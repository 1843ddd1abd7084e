-- Internal links to redirects
-- The site's own URLs that it links to, though they redirect.
-- Audit (low): Link straight to the final address, which saves each visitor a request.

select url, final_url, page_count, reason, times_found, first_page
from findings
where verdict = 'redirect' and is_internal and times_found > 0
order by page_count desc, url
