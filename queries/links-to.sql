-- Who links to a URL
-- Every link that leads to one URL or one fragment of it, also by a redirect or another address of its file.
-- :url (required) the whole URL, with or without a #fragment

with asked(url, fragment) as (
    select substr(:url, 1, instr(:url || '#', '#') - 1), iif(instr(:url, '#'), substr(:url, instr(:url, '#') + 1), null)
),
addresses(url) as (
    select url from asked
    union
    select url from hops where hop_url = (select url from asked)
    union
    -- With --scheme-squash, the http and https twins share one answer.
    select url from urls where final_url = (select url from asked)
    union
    select url from urls
    where hop_count = 0 and file = (select file from urls where url = (select url from asked) and hop_count = 0)
)
select page, line, text, tag, fragment, verdict, url
from links
where url in addresses and coalesce(fragment = (select fragment from asked), not instr(:url, '#'))
order by page, line, col
