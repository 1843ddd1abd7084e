-- The first links to one URL
-- With a fragment, only those to that fragment.
-- :url (required) the URL
-- :fragment (default none) the fragment

select page, line, tag, text, href, count(*) over () as total
from links
where url = :url and (:fragment is null or :fragment in (fragment, finding_fragment))
order by page, line, col
limit 100
