-- Each link with its status
-- The rows of `linkdb status`: a link that has no status has `idk`.
-- :statuses (required) a JSON array of the statuses to list, such as [404, "idk"]
-- :first (required) 1 for the first status of a redirect chain, 0 for the last

with listed as not materialized (
    select url, verdict, times_found,
        coalesce(iif(:first, first_status, status), 'idk') as status,
        case
            when urls.verdict in ('ok', 'redirect') then iif(status is null, detail, null)
            -- The status says it all, unless it is that of a redirect on the way.
            when reason = 'http-error' then iif(:first and hop_count, 'http-error: it ends in ' || status, null)
            else reason || ': ' || coalesce(detail, (select meaning from reasons where reason = urls.reason))
        end as error
    from urls
),
wanted as materialized (select value from json_each(:statuses)),

-- Links that were checked, or skipped, along with their URL. A fragment is shown where it is at fault.
linked as (
    select listed.status,
        listed.url || coalesce('#' || iif(links.reason like '%-fragment', finding_fragment, null), '') as url,
        links.page,
        iif(
            links.reason like '%-fragment',
            links.reason || ': ' || (select meaning from reasons where reason = links.reason),
            listed.error
        ) as error
    from listed
    cross join links on links.url = listed.url
    where listed.status in wanted and links.role not in ('excluded', 'not-a-resource')
    order by listed.url, links.page, links.line, links.col
)
select * from linked

union all

-- Links that were left alone for where they stand, even if another link had the same URL checked.
select 'idk', url, page, role || ': ' || (select meaning from reasons where reason = role)
from links
where 'idk' in wanted and role in ('excluded', 'not-a-resource')

union all

-- Faulty sitemap entries and targets that nothing links to.
select status, url, null, error
from listed
where url in (select url from findings where times_found = 0 and verdict != 'redirect') and status in wanted
