-- Orphan pages
-- Pages in the sitemap or the folder that no other page links to, the crawl's targets aside.
-- Audit (medium): Link to each page from one that visitors can reach, or remove it.

-- A page has many addresses: those that redirect to it and, in a folder, those of the same file.
with addresses as materialized (
    select url, final_url, first_page, is_target, coalesce(file, final_url) as place
    from urls
    where times_found > 0 or is_target
),
plainly_linked as materialized (
    select place
    from addresses
    left join pages first on first.url = addresses.first_page
    where place is not null and (is_target or coalesce(first.file, addresses.first_page) != place)
),
-- Where the first link to a page is its own, the other links have to be looked at.
linked as (
    select place from plainly_linked
    union all
    select place
    from addresses
    where place not in plainly_linked and exists (
        select 1 from links where links.url = addresses.url and coalesce(links.file, links.page) != place
    )
)
select url, title, in_sitemap, file
from pages
where (in_sitemap or file is not null) and coalesce(file, url) not in linked
order by url
