-- URLs near to one that the crawl never saw
-- Its neighbours in the order of the alphabet, and URLs that hold its last segment in any letter case.
-- :url (required) the whole URL
-- :segment (required) the last segment of its path, in lower case

select url from (select url from urls where url < :url order by url desc limit 20)
union
select url from (select url from urls where url > :url order by url limit 20)
union
select url from (select url from urls where instr(lower(url), :segment) order by length(url), url limit 100)
