-- Duplicate titles
-- Pages that share their title with another page.
-- Audit (medium): Give each page a title of its own, or name one of them as canonical.

select title, page_count, url
from (
    select title, count(*) over (partition by title) as page_count, url
    from pages
    where title != ''
)
where page_count > 1
order by page_count desc, title, url
