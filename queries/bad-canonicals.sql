-- Faulty canonical links
-- Pages whose canonical URL is broken, redirects or is not indexable itself.
-- Audit (high): Name as canonical the final address of a page that search engines may index.
-- Needs: pages, page facts

with not_indexable as materialized (
    -- In a folder, several addresses can stand for one file.
    select coalesce(file, url) as place from pages where not indexable
)
select page.url, page.canonical,
    case target.verdict when 'broken' then 'broken' when 'redirect' then 'redirects' else 'not indexable' end
        as problem,
    target.first_status as status, target.final_url
from pages page
cross join urls target on target.url = page.canonical
where target.verdict in ('broken', 'redirect')
    or (
        coalesce(target.file, target.url) in not_indexable
        and coalesce(target.file, target.url) != coalesce(page.file, page.url)
    )
order by problem, page.url
