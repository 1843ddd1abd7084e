-- Pages missing from the sitemap
-- Pages that no sitemap lists, which is all of them if the crawl was given no sitemap.
-- Audit (low): Add each page to the sitemap, or mark it noindex.
-- Needs: sitemap

select url, title, depth
from pages
where not in_sitemap
order by depth, url
