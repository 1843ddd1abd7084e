-- One side of a diff
-- Says what became of each document of the crawl {here} in the crawl {there}. It runs once each way.

-- A verdict in a word or two.
create temp view {here}_state as
select v.url,
    case
        when v.verdict in ('ok', 'redirect') then v.verdict
        when x.url is not null then 'accepted: ' || iif(v.reason = 'http-error', v.status, v.reason)
        when v.reason = 'http-error' then cast(v.status as text)
        when v.verdict = 'broken' then v.reason
        else v.verdict || ': ' || v.reason
    end as state
from {here}._outcome v left join {here}._accepted x on x.url = v.url and x.reason = v.reason and x.fragment = '';

create table {here}_broken as
select url, fragment, page_count,
    iif(fragment is null, (select state from {here}_state s where s.url = b.url), reason) as state
from {here}._problem b
where verdict = 'broken'
    and not exists (
        select 1 from {here}._accepted x
        where x.url = b.url and x.reason = b.reason and x.fragment = coalesce(b.fragment, '')
    );

create index {here}_broken_url on {here}_broken (url, fragment);

-- Where the other crawl started from (targets, sitemaps, a folder), and whether it went as far as links led.
create table {there}_reach as
select (select coalesce(sum(distinct start & 2) + sum(distinct start & 4) + sum(distinct start & 8), 0)
        from {there}._url where start) as starts,
    finished
        and not exists (select 1 from {there}._unread where reason in ('max-pages', 'max-depth', 'pending'))
        and not exists (select 1 from {there}._outcome where on_site and reason in ('max-links', 'pending'))
        as exhaustive
from {there}._crawl;

-- The fate is `read` there too, `gone` from there, `unknown`, or for now `absent`: nothing there leads to it.
create table {here}_fate (
    document integer primary key, url integer, kind text, twin integer, twin_document integer, fate text
);

insert into {here}_fate
select d.id, d.url, d.kind, v.url, e.id,
    case
        when v.url is null then 'absent'
        when e.kind = d.kind then iif(n.url is null and e.shell <= d.shell, 'read', 'unknown')
        when v.reason = 'login' then 'unknown'
        when v.hop_count > 0 and v.final != v.url then 'gone'
        when v.reason = 'http-error' and v.status in (404, 410) then 'gone'
        when v.verdict = 'ok' and d.kind = 'page' and not v.is_html then 'gone'
        else 'unknown'
    end
from {here}._document d
left join {there}._outcome v on v.url = (
    select t.{there} from twin t where t.{here} = d.url and t.fit < 2 order by t.fit limit 1
)
left join {there}._document e on e.url = v.url
left join {there}._unread n on n.url = v.url
where d.kind != 'anchors';

-- Every HTML file of a folder is a start page, so one that is absent does not exist.
update {here}_fate set fate = 'gone'
where fate = 'absent' and (select starts & 4 from {there}_reach)
    and (select start & 4 from {here}._url u where u.id = {here}_fate.url);

-- Anything may lie beyond a cap, and a start page needs no link to it.
update {here}_fate set fate = 'unknown'
where fate = 'absent' and (
    not (select exhaustive from {there}_reach)
    or url in (
        select v.final
        from {here}._url u cross join {here}._outcome v on v.url = u.id
        where u.start & ~(select starts from {there}_reach)
            & iif(u.id in (select url from {here}._tally), 7, 15) -- a baseline names linked pages too
    )
);

-- What was reached through a page that the other crawl did not read may still be linked from it.
create table {here}_way (source integer, document integer, primary key (source, document)) without rowid;

insert or ignore into {here}_way
select o.document, f.document
from {here}._outcome v
cross join {here}_fate f on f.document = v.document and f.fate = 'absent'
cross join {here}._address a on a.url = v.url
cross join {here}._ref r on r.address = a.id
cross join {here}._occurrence o on o.ref = r.id
where exists (select 1 from {here}_fate where fate = 'unknown');

with recursive hidden(document) as (
    select document from {here}_fate where fate = 'unknown'
    union
    select w.document from hidden h cross join {here}_way w on w.source = h.document
)
update {here}_fate set fate = iif(document in hidden, 'unknown', 'gone') where fate = 'absent';
