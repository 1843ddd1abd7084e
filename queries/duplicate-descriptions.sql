-- Duplicate descriptions
-- Indexable pages that share their meta description with another.
-- Audit (low): Describe each page in its own words.
-- Needs: pages

select description, page_count, url
from (
    select value as description, count(*) over (partition by value) as page_count, page as url
    from (select distinct page, value from meta where key = 'description' and trim(value) != '')
    where page in (select url from pages where indexable is not 0)
)
where page_count > 1
order by page_count desc, description, url
