-- Selectors on each page
-- The rows of `linkdb assert`: `found` is null where a selector was not recorded for a page.
-- :selector (required) a CSS selector, as it was given to the crawl

select (select found from assertions where page = pages.url and selector = :selector) as found, url as page
from pages
order by url
