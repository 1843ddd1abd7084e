-- What the documents of one side link to
-- The distinct links of each document of the crawl {here} that was edited, or is not in the other.

create table {here}_link (
    document integer, url integer, fragment text, primary key (document, url, fragment)
) without rowid;

insert or ignore into {here}_link
select d.url, l.url, coalesce(json_extract(p.value, '$[3]'), '')
from {here}._document d
cross join {here}._link l on l.id between d.first_link and d.last_link
cross join json_each(l.places) p
where d.url in (select {here} from edited union all select url from {here}_fate where fate = 'gone');
