-- A page's meta tags
-- What fixtures are checked against: no rows if the URL led to no page that was read, and a null key for a bare page.
-- :url (required) the page, or a URL that redirects to it

with read as materialized (
    select url from pages where url in (:url, (select final_url from urls where url = :url))
)
select null as key, null as value from read
union all
select key, value from meta where page in read
