-- hreflang links with no link back
-- Pages that another page names as its translation, but that do not name that page in return.
-- Audit (medium): Add the hreflang link back, because search engines ignore a pair that only one side states.
-- Needs: pages, page facts

-- A page's place is its file in a folder, where it can have several addresses, and else its URL.
with translations as materialized (
    select page, coalesce(file, page) as place, hreflang, url, final_url
    from links
    where hreflang is not null and coalesce(tag, '') not in ('a', 'area') and ' ' || rel || ' ' like '% alternate %'
),
pairs as materialized (
    select t.page, t.place, t.hreflang, coalesce(target.file, t.final_url) as other_place
    from translations t
    cross join urls target on target.url = t.url
),
places as materialized (select url, coalesce(file, url) as place, indexable from pages)
select other.url, min(pairs.hreflang) as hreflang, pairs.page as named_by
from pairs
join places other on other.place = pairs.other_place
where pairs.other_place != pairs.place
    -- A copy of a page repeats its hreflang links, and the link back rightly goes to the original.
    and pairs.page in (select url from places where indexable)
    and pairs.other_place || ' ' || pairs.place not in (
        select place || ' ' || other_place from pairs where other_place is not null
    )
group by other.url, pairs.page
order by other.url, named_by
