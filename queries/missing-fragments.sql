-- Missing fragments
-- Links to a #fragment that the page they lead to does not have.

select url, fragment, verdict, page_count, first_page
from findings
where reason = 'missing-fragment'
order by verdict, url, fragment
