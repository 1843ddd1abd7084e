-- Sitemap entries that redirect
-- URLs in a sitemap that redirect to another.
-- Audit (medium): List each page in the sitemap under its final address.
-- Needs: sitemap

select url, final_url, first_status
from urls
where in_sitemap and verdict = 'redirect'
order by url
