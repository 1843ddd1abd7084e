-- Pages missing from the sitemap
-- Indexable pages that no sitemap lists, which is all of them if the crawl read no sitemap.
-- Audit (low): Add each page to the sitemap, or mark it noindex.
-- Needs: sitemap

select url, title, depth
from pages
where not in_sitemap and indexable is not 0
order by depth, url
