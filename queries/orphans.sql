-- Orphan pages
-- Pages that no visitor can click to from a target or the front page.
-- Audit (medium): Link to each page from one that visitors can reach, or remove it.
-- Needs: pages, clicks

select url, title, in_sitemap, file
from pages
where clicks is null
    and exists (select 1 from pages where clicks is not null)
    -- Nothing needs to link to a page that only redirects, or to a folder's error page.
    and url not in (select url from hops where location is not null)
    and coalesce(file, '') not glob '*[/\]404.html' and coalesce(file, '') not glob '*[/\]404[/\]index.html'
order by url
