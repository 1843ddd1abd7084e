-- The start of a diff
-- Makes the table of changes, and pairs the URLs of the crawls attached as `old` and `new`.
-- addresses(url) is a JSON array of the addresses that an old URL may have in the new crawl, the likeliest first.
-- same_file(url) is the new URL of an old document's file, where that is another.

create table changes (change text not null, url text not null, fragment text, old text, new text);

-- `fit` is 0 for the moved address, 1 for another, and 2 if that is on the site in one crawl alone.
create table twin (old integer, new integer, fit integer, primary key (old, new)) without rowid;

insert into twin
select o.id, n.id, iif(a.key = 0 and o.url != n.url, 0, 1 + (o.internal != n.internal))
from old._url o cross join json_each(addresses(o.url)) a cross join new._url n on n.url = a.value;

create index twin_new on twin (new, fit);

create table readdressed (old integer primary key, new integer);

insert into readdressed
select o.id, n.id
from old._document d cross join old._url o on o.id = d.url cross join new._url n on n.url = same_file(o.url);

create index readdressed_new on readdressed (new);
