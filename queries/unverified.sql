-- Unverified links
-- Links that may work for a person but could not be confirmed, such as those behind a sign-in or a bot check.
-- Audit (low): Open each link in a browser, and --accept those that work.

select url, fragment, reason, status, detail, page_count, first_page
from findings
where verdict = 'unverified'
order by reason, page_count desc, url, fragment
