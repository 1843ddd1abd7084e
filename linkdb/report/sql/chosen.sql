-- The entries that the report lists, numbered worst first, and the places of each.
-- selection.py fills in the braces. The other statements of this folder go on from here.
with entry as (
    select 1 as is_finding, url, fragment, verdict, reason, status, final_url, times_found, page_count,
        first_page, is_internal, detail, failing_since, failed_crawls, suggestion, suggestion_grounds
    from findings
    union all
    select 0, url, null, verdict, reason, status, final_url, times_found, null,
        first_page, is_internal, detail, null, null, null, null
    from urls
    where {plain_urls} and verdict in ('skipped', 'ok')
    union all
    select 0, s.url, null, 'unread', s.reason, o.status, s.url, coalesce(t.times_found, 0), null,
        s.first_page, u.internal, s.detail, null, null, null, null
    from skips s
    cross join _url u on u.url = s.url
    cross join _outcome o on o.url = u.id
    left join _tally t on t.url = u.id
    where {unread_pages} and s.stage = 'read'
),
judged as (
    select *, {fail_on} and not known as fails
    from (
        select entry.*, {known} as known, u.id as url_id, o.hop_count,
            -- Whether the fault is the URL's own, and not that of a fragment or of one use of the URL.
            entry.fragment is null and entry.reason is o.reason as is_own,
            iif(entry.verdict = 'redirect', o.first_status, o.status) as causing_status,
            case
                when u.in_sitemap then 'sitemap'
                when u.is_target then 'targets'
                when u.in_folder then 'folder'
                when u.in_baseline then 'baseline'
            end as listed_in
        from entry
        cross join _url u on u.url = entry.url
        cross join _outcome o on o.url = u.id
    )
),
chosen as materialized (
    select row_number() over (
            order by fails desc, known, instr('broken unverified redirect unread skipped ok', verdict),
                is_internal desc, fragment is not null, page_count desc, url, fragment, reason
        ) as number,
        *
    from judged
    where {listed}
),
-- `value` is an item of _link.places. Each link is expanded once, however many entries it has.
place as (
    select c.number, l.document, l.id as link, p.key, p.value
    from (select distinct link from _fault where url in (select url_id from chosen)) faulty
    cross join _link l on l.id = faulty.link
    cross join json_each(l.places) p
    cross join _fault f on f.link = l.id and f.place = p.key
    cross join chosen c on c.url_id = f.url and c.fragment is f.fragment and c.reason = f.reason
    union all
    select c.number, l.document, l.id, p.key, p.value
    from chosen c
    cross join _link l on l.url = c.url_id
    cross join json_each(l.places) p
    -- The first condition stands alone, so that SQLite tests it before it expands any link.
    where (c.is_own or not c.is_finding)
        and (
            not c.is_finding
            or l.kind in (select id from _kind where requested)
                and not exists (select 1 from _fault where link = l.id and place = p.key)
        )
),
-- From `url` on, the columns are the fields of Finding, in their order.
finding as materialized (
    select number, hop_count or status between 300 and 399 as has_hops,
        url, fragment, verdict, reason, status, final_url, times_found,
        coalesce(page_count, (select count(distinct document) from _link where url = url_id)) as page_count,
        first_page, is_internal, detail, fails, known, failing_since, failed_crawls, suggestion, suggestion_grounds,
        (
            select alternatives from _suggestion s
            where is_finding and s.url = url_id and s.fragment = coalesce(chosen.fragment, '')
        ) as alternatives,
        iif(is_own, listed_in, null) as listed_in
    from chosen
)
