-- The entries that the report lists, numbered worst first, and the references that belong to each.
-- selection.py fills in the braces; the other statements of this folder go on from here.
with entry as (
    select url, fragment, verdict, reason, status, final_url, times_found, page_count, first_page, is_internal,
        detail
    from findings
    union all
    select url, null, verdict, reason, status, final_url, times_found, null, first_page, is_internal, detail
    from urls
    where {plain_urls} and verdict in ('skipped', 'ok')
    union all
    select s.url, null, 'unread', s.reason, v.status, s.url, coalesce(t.times_found, 0), null, s.first_page,
        u.internal, s.detail
    from skips s
    cross join _url u on u.url = s.url
    cross join _outcome v on v.url = u.id
    left join _tally t on t.url = u.id
    where {unread_pages} and s.stage = 'read'
),
judged as (
    select *, {fail_on} and not known as fails
    from (select *, url as entry_url, {known} as known from entry)
),
chosen as materialized (
    select row_number() over (
            order by fails desc, known, instr('broken unverified redirect unread skipped ok', verdict),
                is_internal desc, fragment is not null, page_count desc, url, fragment
        ) as number,
        (select id from _url where url = judged.url) as url_id, *
    from judged
    where {listed}
),
-- Two joins, so that a page with a thousand missing anchors has its references read once.
belongs as materialized (
    select c.number, f.ref
    from _fault f
    cross join chosen c on c.url_id = f.url and c.fragment = f.fragment
    union all
    select c.number, r.id
    from chosen c
    cross join _address a on a.url = c.url_id
    cross join _ref r on r.address = a.id
    where c.fragment is null and (
        c.page_count is null
        or a.need and r.id not in (select ref from _fault)
    )
)
