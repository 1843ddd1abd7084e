-- Missing fragments
-- Links to a #fragment that the page they lead to does not have.
-- Audit (medium): Point each link at a heading that exists, or give the heading its old id again.

select url, fragment, verdict, page_count, first_page
from findings
where reason = 'missing-fragment'
order by verdict, url, fragment
