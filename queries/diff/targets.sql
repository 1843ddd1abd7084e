-- What the documents of one side link to
-- The distinct links of each document of the crawl {here} that was edited, or is not in the other.

create table {here}_link (
    document integer, url integer, fragment text, primary key (document, url, fragment)
) without rowid;

insert or ignore into {here}_link
select d.id, a.url, coalesce(l.fragment, '')
from {here}._document d
cross join {here}._occurrence o on o.id between d.first_link and d.last_link
cross join {here}._ref r on r.id = o.ref
cross join {here}._address a on a.id = r.address
cross join {here}._label l on l.id = r.label
where d.id in (select {here} from edited union all select document from {here}_fate where fate = 'gone');
