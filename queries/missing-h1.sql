-- Missing main headings
-- Indexable pages with no h1.
-- Audit (medium): Give each page one h1, which readers and screen readers take as its subject.
-- Needs: pages, page facts

select url, title
from pages
where h1_count = 0 and indexable and not needs_scripts
order by url
