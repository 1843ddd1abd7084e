-- Changes in what is broken
-- Each broken finding is newly broken, still broken, fixed, or not rechecked.

create table broken_now as
select u.url, b.fragment, b.state, b.page_count, b.url as id, (
    select was.state
    from twin t cross join old_broken was on was.url = t.old and was.fragment is b.fragment
    where t.new = b.url order by t.fit limit 1
) as was
from new_broken b cross join new._url u on u.id = b.url;

create index broken_now_url on broken_now (url, fragment);

insert into changes
select iif(was is null, 'newly-broken', 'still-broken'), url, fragment,
    coalesce(was, (
        select s.state from twin t cross join old_state s on s.url = t.old
        where t.new = b.id and (
            b.fragment is null or s.state not in ('ok', 'redirect')
            or exists (
                select 1 from old._outcome v cross join old._anchor n on n.document = v.document
                where v.url = t.old and n.name = b.fragment
            )
        )
        order by t.fit limit 1
    )),
    state
from broken_now b;

-- The first few places of each newly broken finding.
create table places as
select url, fragment, page_count, page, line, col, text, file
from (
    select b.url, b.fragment, b.page_count, l.page, l.line, l.col, l.text, l.file,
        row_number() over (partition by b.rowid order by l.page, l.line, l.col) as number
    from new.links l cross join broken_now b on b.url = l.url and b.fragment is l.finding_fragment
    where l.url in (select url from broken_now where was is null) and l.verdict = 'broken' and b.was is null
)
where number <= 3;

create index places_url on places (url, fragment);

-- What was broken, and is no longer listed.
create table lapsed as
select b.url as id, u.url, b.fragment, b.state, u.start,
    (select t.new from twin t where t.old = b.url order by t.fit limit 1) as twin
from old_broken b cross join old._url u on u.id = b.url
where not exists (
    select 1 from twin t cross join new_broken now on now.url = t.new and now.fragment is b.fragment
    where t.old = b.url
);

-- Those of them that were on a page which has not been read again.
create table unseen as
select distinct l.url, l.finding_fragment as fragment
from old.links l
where l.url in (select url from lapsed) and l.verdict = 'broken'
    and l.page in (select u.url from old_fate f cross join old._url u on u.id = f.url where f.fate = 'unknown');

create index unseen_url on unseen (url, fragment);

-- The fragments that links to those URLs have now. One in a redirect's Location replaces the link's.
create table sought as
select v.url, coalesce(v.fragment, l.fragment) as fragment,
    max(a.need > 0) as checked, max(f.verdict) as verdict, max(f.reason) as reason
from new._outcome v
cross join new._address a on a.url = v.url
cross join new._ref r on r.address = a.id
cross join new._label l on l.id = r.label
left join new._fault f on f.ref = r.id
where v.url in (select twin from lapsed where fragment is not null)
    and exists (select 1 from new._occurrence o where o.ref = r.id)
group by 1, 2;

create index sought_url on sought (url, fragment);

with judged as (
    select l.*, coalesce(n.url, moved(l.url)) as address,
        case
            when l.fragment is null then
                case
                    when v.verdict in ('ok', 'redirect') then s.state
                    when not (n.start or l.twin in (select url from new._tally)) then null
                    when v.verdict = 'broken' and s.state not like 'accepted:%' then 'skipped: excluded'
                    else s.state
                end
            when g.url is null then null
            when not g.checked then 'skipped: excluded'
            when v.verdict not in ('ok', 'redirect') then s.state
            when not (select fragments from new._crawl) then 'skipped: no-fragments'
            when g.verdict = 'unverified' then 'unverified: ' || g.reason
            when g.verdict = 'broken' then 'accepted: ' || g.reason
            else 'ok'
        end as now, -- null where nothing links to it
        exists (select 1 from unseen x where x.url = l.url and x.fragment is l.fragment)
            or (l.fragment is null and l.start & ~(select starts & 6 from new_reach) & iif(
                l.id in (select url from old._tally), 7, 15
            )) as unseen
    from lapsed l
    left join new._url n on n.id = l.twin
    left join new._outcome v on v.url = l.twin
    left join new_state s on s.url = l.twin
    left join sought g on g.url = l.twin and g.fragment = l.fragment
)
insert into changes
select
    case
        when now is null then iif(unseen, 'not-rechecked', 'fixed')
        when now like 'skipped:%' or now like 'unverified:%' then 'not-rechecked'
        when now in ('ok', 'redirect') or now like 'accepted:%' then 'fixed'
        else 'still-broken' -- the anchor was missing, and now its page is
    end,
    iif(now is null, url, address), fragment, state, coalesce(now, iif(unseen, 'not reached', 'not linked'))
from judged;
