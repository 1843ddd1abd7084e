-- Duplicate main headings
-- Indexable pages that share their first h1 with another.
-- Audit (low): Let each page's main heading say what sets it apart.
-- Needs: pages, page facts

select h1, page_count, url
from (
    select h1, count(*) over (partition by h1) as page_count, url
    from pages
    where h1 != '' and indexable
)
where page_count > 1
order by page_count desc, h1, url
