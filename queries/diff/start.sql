-- The start of a diff
-- Makes the table of changes, and pairs the URLs of the crawls attached as `old` and `new`.
-- moved(url) is where an old address would be in the new crawl.

create table changes (change text not null, url text not null, fragment text, old text, new text);

-- `fit` is 0 for the moved address, 1 for the same address, and 2 if that is on the site in one crawl alone.
create table twin (old integer, new integer, fit integer, primary key (old, new)) without rowid;

insert into twin
select o.id, n.id, iif(o.url != n.url, 0, 1 + (o.internal != n.internal))
from old._url o cross join new._url n on n.url in (moved(o.url), o.url);

create index twin_new on twin (new, fit);
