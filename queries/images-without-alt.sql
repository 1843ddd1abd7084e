-- Images without alt text
-- Pages with images that have no alt attribute.
-- Audit (medium): Describe each image in its alt attribute, or write alt="" if it only decorates.
-- Needs: pages, page facts

select url, images_without_alt, title
from pages
where images_without_alt > 0
    -- A copy of another page is repaired with its original.
    and (indexable or coalesce(canonical, url) = url)
order by images_without_alt desc, url
