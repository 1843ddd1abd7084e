-- Several main headings
-- Indexable pages with more than one h1.
-- Audit (low): Keep one h1 on each page, and make the others h2.
-- Needs: pages, page facts

select url, h1_count, h1
from pages
where h1_count > 1 and indexable
order by h1_count desc, url
