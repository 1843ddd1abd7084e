-- The addresses of one URL
-- The URL itself, those that redirect to it or through it and, in a folder, the others of the same file.
-- :url (required) the whole URL, without a fragment
-- :file (default none) the file that answers for it in a folder

with others(url, relation) as (
    select :url, null
    union
    select url, 'redirect' from hops where hop_url = :url and url != :url
    union
    -- With --scheme-squash, the http and https twins share one answer.
    select url, 'twin' from urls
    where url in ('http' || substr(:url, instr(:url, ':')), 'https' || substr(:url, instr(:url, ':')))
        and url != :url and final_url = :url and hop_count = 0
    union
    select url, 'file' from urls
    where :file is not null and file = :file and url != :url and hop_count = 0
)
select url, relation, times_found, first_page, is_target, in_sitemap,
    (select depth from pages where pages.url = first_page) as depth
from others
cross join urls using (url)
order by relation nulls first, url
