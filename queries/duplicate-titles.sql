-- Duplicate titles
-- Indexable pages that share their title with another.
-- Audit (medium): Give each page a title of its own, or name one of them as canonical.
-- Needs: pages

select title, page_count, url
from (
    select title, count(*) over (partition by title) as page_count, url
    from pages
    where title != '' and indexable is not 0
)
where page_count > 1
order by page_count desc, title, url
