-- One side of a diff
-- Says what became of each document of the crawl {here} in the crawl {there}. It runs once each way.

-- A verdict in a word or two.
create temp view {here}_state as
select v.url,
    case
        when v.verdict in ('ok', 'redirect') then v.verdict
        when x.url is not null then 'accepted: ' || iif(v.reason = 'http-error', v.status, v.reason)
        when v.verdict = 'broken' then iif(v.reason = 'http-error', cast(v.status as text), v.reason)
        else v.verdict || ': ' || iif(v.reason = 'http-error', v.status, v.reason)
    end as state
from {here}._outcome v left join {here}._accepted x on x.url = v.url and x.reason = v.reason and x.fragment = '';

-- The URLs that are no longer at their address: those that redirect, and those that the server does not have.
create temp view {there}_vacant as
select url from {there}._outcome
where reason is not 'login' and (
    (hop_count > 0 and final != url)
    or (reason = 'http-error' and status in (404, 410))
    or (reason = 'soft-404' and verdict = 'broken')
);

-- What the other crawl started from, and whether it went as far as links led.
create table {there}_reach as
select exists (select 1 from {there}._url where in_sitemap) as has_sitemap,
    exists (select 1 from {there}._url where in_folder) as has_folder,
    finished
        and not exists (select 1 from {there}._unread where reason in ('max-pages', 'max-depth', 'pending'))
        and not exists (select 1 from {there}._outcome where on_site and reason in ('max-links', 'pending'))
        as is_exhaustive
from {there}._crawl;

-- Start pages need no link, so the other crawl may lack one only because it was not told to start there.
create temp view {here}_own_start as
select u.id as url
from {here}._url u, {there}_reach
where u.start and (
    u.is_target
    or (u.in_sitemap and not has_sitemap)
    or (u.in_folder and not has_folder)
    or (u.in_baseline and u.id not in (select url from {here}._tally))
);

-- The fate is `read` there too, `gone` from there, `unknown`, or for now `absent`: nothing there leads to it.
create table {here}_fate (url integer primary key, kind text, twin integer, fate text);

insert into {here}_fate
select d.url, d.kind, v.url,
    case
        when v.url is null then iif(d.kind = 'list', 'unknown', 'absent')
        when 'login' in (v.reason, own.reason) then 'unknown'
        when own.final = own.url and exists (select 1 from {there}_vacant where url = v.url) then 'gone'
        when e.kind = d.kind then iif(n.url is null and e.shell <= d.shell, 'read', 'unknown')
        when v.verdict = 'ok' and d.kind = 'page' and own.is_html and not v.is_html then 'gone'
        else 'unknown'
    end
from {here}._document d
cross join {here}._outcome own on own.url = d.url
left join {there}._outcome v on v.url = coalesce(
    (select r.{there} from readdressed r where r.{here} = d.url),
    (select t.{there} from twin t where t.{here} = d.url and t.fit < 2 order by t.fit limit 1)
)
left join {there}._document e on e.url = v.url
left join {there}._unread n on n.url = v.url
where d.kind != 'anchors';

-- Every HTML file of a folder is a start page, so one that is absent does not exist.
update {here}_fate set fate = 'gone'
where fate = 'absent' and (select has_folder from {there}_reach)
    and (select in_folder from {here}._url u where u.id = {here}_fate.url);

-- Anything may lie beyond a cap.
update {here}_fate set fate = 'unknown'
where fate = 'absent' and (
    not (select is_exhaustive from {there}_reach)
    or url in (select v.final from {here}_own_start s cross join {here}._outcome v on v.url = s.url)
);

-- What was reached through a page that the other crawl did not read may still be linked from it.
create table {here}_way (source integer, target integer, primary key (source, target)) without rowid;

insert or ignore into {here}_way
select l.document, f.url
from {here}._outcome v
cross join {here}_fate f on f.url = v.document and f.fate = 'absent'
cross join {here}._link l on l.url = v.url
where exists (select 1 from {here}_fate where fate = 'unknown');

with recursive hidden(url) as (
    select url from {here}_fate where fate = 'unknown'
    union
    select w.target from hidden h cross join {here}_way w on w.source = h.url
)
update {here}_fate set fate = iif(url in hidden, 'unknown', 'gone') where fate = 'absent';
