-- Pages missing from the sitemap
-- Indexable pages that no sitemap lists, if the crawl read a sitemap.
-- Audit (low): Add each page to the sitemap, or mark it noindex.
-- Needs: sitemap

select url, title, depth
from pages
where not in_sitemap and indexable is not 0 and exists (select 1 from urls where in_sitemap)
order by depth, url
