-- Selectors on each page
-- The rows of `linkdb assert`: `found` is null where a selector was not recorded for a page.
-- :selector (required) a CSS selector, as it was given to the crawl

select a.found, pages.url as page, a.line
from pages
left join _assertion a on a.document = (select id from _url where url = pages.url) and a.selector = :selector
order by url
