-- What is no longer listed as broken
-- Each such finding of the old crawl is fixed, not rechecked, or still broken as part of another finding.

-- Left out are those whose links are all listed as still broken already.
create table lapsed as
select b.*, (select t.new from twin t where t.old = b.url order by t.fit limit 1) as twin,
    exists (
        select 1 from old_broken_link l cross join old_fate f on f.url = l.page
        where l.finding = b.id and f.fate = 'unknown'
    ) or (b.fragment is null and b.url in (select url from old_own_start)) as is_unseen
from old_broken b
where not exists (select 1 from overlap where old = b.id and link_fragment is null) and (
    b.page_count = 0 or exists (
        select 1 from old_broken_link l
        where l.finding = b.id and not exists (
            select 1 from overlap o cross join broken_now now on now.id = o.new
            where o.old = b.id and o.link_fragment = l.fragment and now.was is not null
        )
    )
);

-- The fragments that links to those URLs have now. One in a redirect's Location replaces the link's.
create table sought as
select v.url, coalesce(v.fragment, json_extract(p.value, '$[3]')) as fragment,
    max(k.requested) as is_checked, max(f.verdict) as verdict, max(f.reason) as reason
from new._outcome v
cross join new._link l on l.url = v.url
cross join new._kind k on k.id = l.kind
cross join json_each(l.places) p
left join new._fault f on f.link = l.id and f.place = p.key
where v.url in (select twin from lapsed where fragment is not null)
group by 1, 2;

create index sought_url on sought (url, fragment);

with judged as (
    select l.fragment, l.state, l.is_unseen, o.url as old_address, n.url as new_address,
        case
            when l.fragment is null then
                case
                    -- That a URL works says nothing of a link that expected something else of it.
                    when not l.is_own and (l.is_unseen or l.twin not in (select url from new._tally)) then null
                    when v.verdict in ('ok', 'redirect') then s.state
                    when not (n.start or l.twin in (select url from new._tally)) then null
                    when v.verdict = 'broken' and s.state not like 'accepted:%' then 'skipped: excluded'
                    else s.state
                end
            when g.url is null then null
            when not g.is_checked then 'skipped: excluded'
            when v.verdict not in ('ok', 'redirect') then s.state
            when not (select fragments from new._crawl) then 'skipped: no-fragments'
            when g.verdict = 'unverified' then 'unverified: ' || g.reason
            when g.verdict = 'broken' then 'accepted: ' || g.reason
            else 'ok'
        end as now -- null where nothing links to it
    from lapsed l
    cross join old._url o on o.id = l.url
    left join new._url n on n.id = l.twin
    left join new._outcome v on v.url = l.twin
    left join new_state s on s.url = l.twin
    left join sought g on g.url = l.twin and g.fragment = l.fragment
)
insert into changes
select
    case
        when now is null then iif(is_unseen, 'not-rechecked', 'fixed')
        when now like 'skipped:%' or now like 'unverified:%' then 'not-rechecked'
        when now in ('ok', 'redirect') or now like 'accepted:%' then 'fixed'
        else 'still-broken' -- the anchor was missing, and now its page is
    end,
    iif(now is null, old_address, new_address), fragment, state,
    coalesce(now, iif(is_unseen, 'not reached', 'not linked'))
from judged;
