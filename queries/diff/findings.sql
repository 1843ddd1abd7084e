-- What is broken on one side
-- The broken findings of the crawl {here}, and the links behind each. It runs once each way.

-- `is_own` is 0 where the fault lies with the link, as a missing fragment does, and not with its URL.
create table {here}_broken (
    id integer primary key, url integer, fragment text, page_count integer, is_own integer, state text
);

insert into {here}_broken (url, fragment, page_count, is_own, state)
select b.url, b.fragment, max(b.page_count), b.reason is v.reason, iif(b.reason is v.reason, s.state, b.reason)
from {here}._problem b
cross join {here}._outcome v on v.url = b.url
cross join {here}_state s on s.url = b.url
where b.verdict = 'broken'
    and not exists (
        select 1 from {here}._accepted x
        where x.url = b.url and x.reason = b.reason and x.fragment = coalesce(b.fragment, '')
    )
group by b.url, b.fragment;

create index {here}_broken_url on {here}_broken (url, fragment);

-- `fragment` is the one that the link has, or ''. It need not be that of the finding.
create table {here}_broken_link (
    finding integer, url integer, fragment text, page integer, href text,
    primary key (finding, fragment, page, href)
) without rowid;

insert or ignore into {here}_broken_link
select b.id, b.url, coalesce(json_extract(p.value, '$[3]'), ''), l.document, l.href
from {here}_broken b
cross join {here}._link l on l.url = b.url
cross join json_each(l.places) p
where b.is_own and l.kind in (select id from {here}._kind where requested)
union all
select b.id, b.url, coalesce(json_extract(l.places, '$[' || f.place || '][3]'), ''), l.document, l.href
from {here}._fault f
cross join {here}_broken b on b.url = f.url and b.fragment is f.fragment
cross join {here}._link l on l.id = f.link;

create index {here}_broken_link_url on {here}_broken_link (url, fragment);
