-- Changes in what is broken
-- Each broken finding is newly broken, still broken, fixed, or not rechecked.
-- renamed_targets(page, url, href) is a JSON array of where an old link leads, now that pages were renamed.

-- The pairs of URLs that may have the same fault. A link to a renamed page, or a relative one on it, has a new URL.
create table counterpart (old integer, new integer, fit integer, primary key (old, new)) without rowid;

insert or ignore into counterpart
select old, new, fit from twin where old in (select url from old_broken)
union all
select l.url, n.id, 3
from old_broken_link l
cross join old._url p on p.id = l.page
cross join old._url u on u.id = l.url
cross join json_each(renamed_targets(p.url, u.url, l.href)) t
cross join new._url n on n.url = t.value;

create index counterpart_new on counterpart (new, fit);

-- The pairs of findings that have the same URL and fragment, or that share a link. `/a#x` is a fault of `/a`
-- while that page is missing, and a fault of the fragment once the page is there.
create table overlap as
select was.id as old, now.id as new, c.fit, null as link_fragment
from counterpart c
cross join old_broken was on was.url = c.old
cross join new_broken now on now.url = c.new and now.fragment is was.fragment
union all
select was.finding, now.finding, c.fit, now.fragment
from (select distinct finding, url, fragment from old_broken_link) was
cross join counterpart c on c.old = was.url
cross join (select distinct finding, url, fragment from new_broken_link) now
    on now.url = c.new and now.fragment = was.fragment;

create index overlap_old on overlap (old, link_fragment);
create index overlap_new on overlap (new, link_fragment);

-- `was` is the old state if the old crawl had the same finding, or had every link of this one as broken.
create table broken_now as
select b.*, u.url as address, (
    select was.state from overlap o cross join old_broken was on was.id = o.old
    where o.new = b.id
    order by o.link_fragment is not null, o.fit limit 1
) as was
from new_broken b cross join new._url u on u.id = b.url;

update broken_now set was = null
where not exists (select 1 from overlap where new = broken_now.id and link_fragment is null) and (
    (is_own and (select start from new._url where id = broken_now.url))
    or exists (
        select 1 from new_broken_link l
        where l.finding = broken_now.id
            and not exists (select 1 from overlap where new = l.finding and link_fragment = l.fragment)
    )
);

create unique index broken_now_id on broken_now (id);
create index broken_now_address on broken_now (address, fragment);

insert into changes
select iif(was is null, 'newly-broken', 'still-broken'), address, fragment,
    coalesce(was, (
        select s.state from twin t cross join old_state s on s.url = t.old
        where t.new = b.url and (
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

-- Three places of each newly broken finding, on as many pages as possible.
create table places as
with all_places as (
    select b.id, b.address as url, b.fragment, b.page_count, l.page, l.line, l.col, l.text, l.file,
        l.source_file, l.source_line,
        row_number() over (partition by b.id, l.page order by l.line, l.col) as number_on_page
    from new.links l cross join broken_now b on b.address = l.url and b.fragment is l.finding_fragment
    where l.url in (select address from broken_now where was is null) and l.verdict = 'broken' and b.was is null
)
select * from (
    select *, row_number() over (partition by id order by number_on_page, page) as number
    from all_places where number_on_page <= 3
)
where number <= 3;

create index places_url on places (url, fragment);
