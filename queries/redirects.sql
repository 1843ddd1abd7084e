-- Redirects
-- URLs that arrive by way of a redirect, with the address to use instead.

select url, final_url, reason, first_status, hop_count, times_found, first_page
from urls
where verdict = 'redirect'
order by times_found desc, url
