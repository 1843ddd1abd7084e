-- Long redirect chains
-- URLs that redirect several times, with each step of the way.
-- :hops (default 2) the fewest redirects to list
-- Audit (medium): Redirect straight to the last address, and link to that.

select url, hop_count, verdict,
    (
        select group_concat(coalesce(status || ' ', '') || hop_url, char(10))
        from (select status, hop_url from hops where hops.url = urls.url order by step)
    ) as chain,
    first_page
from urls
where hop_count >= coalesce(nullif(:hops, ''), 2) + 0
order by hop_count desc, url
