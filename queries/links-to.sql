-- Who links to a URL
-- Every link to one URL, or to one fragment of it.
-- :url (required) the whole URL, with or without a #fragment

select page, line, text, tag, fragment, verdict
from links
where url = substr(:url, 1, instr(:url || '#', '#') - 1)
    and (not instr(:url, '#') or fragment = substr(:url, instr(:url, '#') + 1))
order by page, line, col
