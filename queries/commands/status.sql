-- Each link with its status
-- The rows of `linkdb status`, where `times` stands for that many equal rows. A link with no status has `idk`.
-- :statuses (required) a JSON array of the statuses to list, such as [404, "idk"]
-- :first (required) 1 for the first status of a redirect chain, 0 for the last

with wanted as materialized (select value from json_each(:statuses)),
listed as not materialized (
    select url, coalesce(iif(:first, first_status, status), 'idk') as status,
        case
            when verdict in ('ok', 'redirect') then iif(status is null, detail, null)
            -- The status says it all, unless it is that of a redirect on the way, or a folder says more.
            when reason = 'http-error'
                then 'http-error: ' || iif(:first and hop_count, 'it ends in ' || status, detail)
            else reason || ': ' || coalesce(detail, (select meaning from reasons where reason = urls.reason))
        end as error
    from urls
),
left_alone as materialized (select id, role from _kind where role in ('excluded', 'not-a-resource')),

-- Links that were checked, or skipped, along with their URL. This reads _link and not the view `links`,
-- since a link's places need to be told apart only where some are at fault, as by a missing fragment.
linked as (
    select listed.status, iif(f.fragment is null, u.url, u.url || '#' || f.fragment) as url, p.url as page,
        iif(
            f.reason is null, listed.error,
            f.reason || ': ' || coalesce(f.detail, (select meaning from reasons where reason = f.reason))
        ) as error,
        iif(place.key is null, l.times, 1) as times
    from listed
    cross join _url u on u.url = listed.url
    cross join _link l on l.url = u.id
    cross join _url p on p.id = l.document
    left join json_each(iif(u.id in (select url from _fault), l.places, null)) place
    left join _fault f on f.link = l.id and f.place = place.key and not exists (
        select 1 from _accepted x
        where x.url = f.url and x.reason = f.reason and x.fragment = coalesce(f.fragment, '')
    )
    where listed.status in wanted and l.kind not in (select id from left_alone)
    order by listed.url, p.url
)
select * from linked

union all

-- Links that were left alone for where they stand, even if another link had the same URL checked.
select 'idk', u.url, p.url, k.role || ': ' || (select meaning from reasons where reason = k.role), l.times
from _link l
cross join left_alone k on k.id = l.kind
cross join _url u on u.id = l.url
cross join _url p on p.id = l.document
where 'idk' in wanted and l.kind in (select id from left_alone)

union all

-- Faulty sitemap entries and targets that nothing links to.
select status, url, null, error, 1
from listed
where url in (select url from findings where times_found = 0 and verdict != 'redirect') and status in wanted
