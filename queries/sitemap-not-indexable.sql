-- Sitemap entries that are not indexable
-- Pages in a sitemap that say noindex, or name another page as canonical.
-- Audit (medium): Take each page out of the sitemap, or let search engines index it.
-- Needs: sitemap, page facts

select url, canonical, title
from pages
where not indexable
    -- An entry that redirects is a fault of its own: see sitemap-redirects.
    and coalesce(file, url) in (select coalesce(file, url) from urls where in_sitemap and hop_count = 0)
order by url
