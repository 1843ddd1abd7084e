-- Changes in links
-- Links that a page has in the crawl {here} and not in {there}. The page is in the column `{here}`.

insert into changes (change, url, fragment, {here})
select iif('{here}' = 'old', 'link-removed', 'link-added'), u.url, nullif(l.fragment, ''), p.url
from {here}_link l
cross join {here}_fate f on f.url = l.document
cross join {here}._url p on p.id = f.url
cross join {here}._url u on u.id = l.url
where f.fate != 'unknown' and not exists (
    select 1 from twin t cross join {there}_link m on m.url = t.{there}
    where t.{here} = l.url and m.document = iif(f.fate = 'read', f.twin, null) and m.fragment = l.fragment
);
