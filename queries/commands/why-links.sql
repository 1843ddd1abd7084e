-- The links to one URL
-- Each place that links to it, with other pages before the URL's own.
-- :url (required) the whole URL, without a fragment
-- :fragment (default all) only links to this fragment

select page, line, text, tag, fragment, verdict, reason
from links
where url = :url and (:fragment is null or fragment = :fragment)
order by page = url, page, line, col
