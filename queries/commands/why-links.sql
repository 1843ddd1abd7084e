-- The links to one URL
-- Each place that links to one of its addresses, those on other pages first.
-- :urls (required) a JSON array of the addresses
-- :page (required) the URL itself
-- :fragment (default all) only links to this fragment

select *
from links
where url in (select value from json_each(:urls)) and (:fragment is null or fragment = :fragment)
order by page = :page, page, line, col
