-- Verdicts, from observations. Each view may use those above it.
-- An orderly stop turns each into the table of the same name in sealed.sql.
-- `cross join` fixes the order of the loops.

-- Each step of each redirect chain. `ending` is null but for the last.
create view _chain as
with recursive walk(url, step, answer, seen, permanent, fragment, anchor) as (
    select id, 0, iif(status is null, next, id), ',' || iif(status is null, next, id) || ',', 1, null, null
    from _answer
    where id > 0 and next is not null
    union all
    select w.url, w.step + 1, a.next, w.seen || a.next || ',', w.permanent and a.permanent,
        coalesce(a.fragment, w.fragment), iif(a.fragment is null, w.anchor, a.anchor)
    from walk w cross join _answer a on a.id = w.answer
    where a.next is not null
        and not instr(w.seen, ',' || a.next || ',')
        and w.step < (select max_redirects from _crawl)
)
select w.url, w.step, w.answer, w.permanent, w.fragment, w.anchor,
    case
        when a.next is null then 'arrived'
        when instr(w.seen, ',' || a.next || ',') then 'redirect-loop'
        when w.step >= (select max_redirects from _crawl) then 'too-many-redirects'
    end as ending
from walk w left join _answer a on a.id = w.answer;

-- The verdict of each URL, whatever link leads to it. `is_down` marks a 5xx or a timeout.
create view _outcome as
select seen.url,
    case
        when reason is null then 'ok'
        when on_site then r.verdict
        when is_down and exists (
            select 1 from _failing past
            where past.url = (select url from _url where id = seen.url) and past.fragment = '' and past.down_crawls >= 2
                and (julianday((select min(started_at) from runs)) - julianday(past.down_since)) * 86400
                    >= (select dead_after from _crawl)
        ) then 'broken'
        -- Many sites answer robots alone with an error.
        when reason = 'http-error' and status not in (404, 410) then 'unverified'
        when inconclusive and r.external_verdict = 'broken' then 'unverified'
        else r.external_verdict
    end as verdict,
    reason, status, first_status, hop_count, final, on_site, answer, is_html, document, seen.fragment, anchor, is_down
from (
    select u.id as url,
        case
            when c.ending != 'arrived' then c.ending
            when c.step > 0 and f.sign_in and not u.sign_in
                and (a.succeeded or a.status in (401, 403) or a.error in ('external', 'robots', 'private-address'))
                then 'login'
            -- One sign-in form at its own address is the sign-in page. Several stand in for other pages.
            when d.sign_in_form and not u.sign_in and (select signed_in from _crawl)
                and (c.step > 0 or (select count(*) from _document where sign_in_form) > 1)
                then 'login'
            when a.error is not null then a.error
            when a.id is null then coalesce(iif(f.need, null, unasked.role), 'pending')
            when a.status = 999 then 'challenge'
            when a.status = 429 then 'rate-limited'
            when a.status = 401 or (a.status = 403 and not f.internal) then 'unauthorized'
            when not a.succeeded then 'http-error'
            when c.step > 0 then iif(c.permanent, 'permanent', 'temporary')
        end as reason,
        a.status, coalesce(own.status, twin.status) as first_status, coalesce(c.step, 0) as hop_count,
        f.id as final, f.internal as on_site, a.id as answer, a.is_html, d.url as document, a.inconclusive,
        coalesce(a.error = 'timeout', a.status between 500 and 599, 0) as is_down,
        nullif(c.fragment, '') as fragment, iif(c.fragment is null, null, coalesce(c.anchor, c.fragment)) as anchor
    from _url u
    left join _chain c on c.url = u.id and c.ending is not null
    left join _answer own on own.id = u.id
    left join _answer twin on twin.id = own.next and own.status is null
    left join _answer a on a.id = coalesce(c.answer, u.id)
    left join _url f on f.id = coalesce(a.url, c.answer, u.id)
    left join _document d on d.url = f.id
    left join (
        select l.url, min((select role from _kind where id = l.kind)) as role
        from _link l
        where l.kind in (select id from _kind where not requested)
        group by l.url
    ) unasked on unasked.url = u.id
) seen
left join reasons r using (reason);

-- Occurrences whose own verdict is worse than that of their URL. `fragment` is null unless it is the fault.
create view _fault as
with sought as (
    -- A fragment in a redirect's Location takes the place of the link's own.
    select l.id as link, o.url, o.on_site, o.document, iif(o.anchor is null, s.key, null) as own_fragment,
        s.key as fragment, coalesce(s.value, s.key) as name, l.kind, o.is_html
    from _link l
    cross join _outcome o on o.url = l.url
    cross join json_each(iif(o.anchor is null, l.fragments, json_object(coalesce(o.fragment, ''), o.anchor))) s
    where (select fragments from _crawl)
        and (l.fragments is not null or exists (select 1 from _answer where fragment is not null))
        and (o.is_html or o.document is not null) and o.verdict in ('ok', 'redirect')
        and not exists (select 1 from _anchor n where n.document = o.document and n.name = coalesce(s.value, s.key))
),
-- Those were not found in their decoded form. HTML also tries the fragment as it stands, and knows "top".
missing as materialized (
    select distinct link, url, own_fragment, fragment, on_site,
        iif(
            document is null
                or (select shell or forwards from _document where url = document)
                or substr(name, 1, 1) in ('/', '!'),
            'unchecked-fragment', 'missing-fragment'
        ) as reason
    from sought
    where case
        when lower(name) in ('', 'top', '_') then 0 -- themes write #_ for a link that goes nowhere
        -- In an SVG file, only `use` needs the id.
        when not (select requested and (is_html or tag = 'use') from _kind where id = sought.kind) then 0
        -- Scripts mark a range of lines, such as #12-34 or #L5-L7.
        when name glob '*[0-9]-*[0-9]' and not name glob '*[^0-9L-]*' and 2 = (
            select count(*) from (select substr(name, 1, instr(name, '-') - 1) as line
                union all select substr(name, instr(name, '-') + 1))
            where exists (select 1 from _anchor n where n.document = sought.document and n.name in (line, 'L' || line))
        ) then 0
        else not exists (
            select 1 from _anchor n
            where n.document = sought.document and n.name in (
                substr(fragment, 1, instr(fragment || ':~:', ':~:') - 1),
                -- GitHub prefixes the anchors of Markdown, and its script finds them in any letter case.
                iif(on_site, null, 'user-content-' || sought.name),
                iif((select json_extract(scope, '$.is_source') from _crawl), replace(lower(sought.name), 'user-content-', ''), null)
            )
        )
    end
),
unfit as materialized (
    select l.id as link, 'wrong-type' as reason
    from _outcome o
    cross join _document d on d.url = o.document
    cross join _link l on l.url = o.url
    where d.is_markup and o.on_site and o.verdict in ('ok', 'redirect')
        and o.url in (select id from _url where need & 32) -- Need.FILE
        and l.kind in (select id from _kind where needs_file and requested)
    union all
    select l.id, 'local-address'
    from _url u
    cross join _outcome o on o.url = u.id
    cross join _link l on l.url = u.id
    where u.loopback and o.reason in ('private-address', 'external')
        and l.kind in (select id from _kind where role in ('resource', 'sheet') and tag is not null)
),
misled as materialized (
    select t.link, t.place, l.url, l.document, 'it ends at ' || f.url || ', not at ' || t.url as detail
    from _destination t
    cross join _link l on l.id = t.link
    cross join _outcome o on o.url = l.url
    cross join _url f on f.id = o.final
    where o.verdict in ('ok', 'redirect') and f.url != t.url
)
select l.id as link, p.key as place, l.document, l.url, m.fragment,
    iif(m.reason = 'missing-fragment' and m.on_site, 'broken', 'unverified') as verdict, m.reason, null as detail
from (select link, own_fragment is null as in_location from missing group by link) faulty
cross join _link l on l.id = faulty.link
cross join json_each(l.places) p
cross join missing m on m.link = l.id and m.own_fragment is iif(in_location, null, json_extract(p.value, '$[3]'))
where l.id not in (select link from unfit) and (l.id, p.key) not in (select link, place from misled)
union all
select l.id, p.key, l.document, l.url, null, 'broken', unfit.reason, null
from unfit cross join _link l on l.id = unfit.link cross join json_each(l.places) p
union all
select link, place, document, url, null, 'broken', 'wrong-destination', detail from misled;

-- The order that decides a first page: the shallowest, then by URL.
create view _rank as
select d.url as document, row_number() over (order by d.depth, u.url) as rank
from _document d cross join _url u on u.id = d.url
where d.kind != 'anchors';

-- How often each URL is linked. Beside min(), SQLite takes a bare column from the row with the minimum.
create view _tally as
select url, times_found, first_page
from (
    select l.url, sum(l.times) as times_found, l.document as first_page, min(k.rank)
    from _link l cross join _rank k on k.document = l.document
    group by l.url
);

-- One row for each problem. Its fragment is null unless that is the fault.
create view _problem as
with faulty(document, url, fragment, verdict, reason, detail, times) as (
    select document, url, fragment, verdict, reason, detail, 1 from _fault
    union all
    select l.document, o.url, null, o.verdict, o.reason, null,
        l.times - (select count(*) from _fault where link = l.id)
    from _outcome o cross join _link l on l.url = o.url
    where o.verdict in ('broken', 'unverified', 'redirect') and l.kind in (select id from _kind where requested)
),
linked as materialized (
    select f.url, f.fragment, f.verdict, f.reason, f.detail, sum(f.times) as times_found,
        count(distinct f.document) as page_count, f.document as first_page, min(k.rank)
    from faulty f cross join _rank k on k.document = f.document
    where f.times > 0
    group by f.url, f.fragment, f.reason
)
select url, fragment, verdict, reason, detail, times_found, page_count, first_page from linked
union all
select o.url, null, o.verdict, o.reason, null, 0, 0, null
from _outcome o cross join _url u on u.id = o.url
where o.verdict in ('broken', 'unverified', 'redirect')
    -- A target may redirect. In a folder, a page that redirects is judged by its own link.
    and (u.in_sitemap or u.in_baseline or (u.start and o.verdict != 'redirect' and not (u.in_folder and o.hop_count)))
    and o.url not in (select url from linked where fragment is null);

-- URLs that were checked and not read. In a folder, a file has been read under its own address.
create view _unread as
select url, min(reason) as reason, detail
from (
    select u.id as url, iif(a.body_error is null, null, a.detail) as detail,
        case
            when a.body_error is not null then a.body_error
            when d.url is not null then null
            when asker.links_pending and asker.state is not null then 'pending'
            when not a.is_html then null
            when asker.permit != 'read' then asker.permit
            when u.internal and asker.needs_page and a.file is null then 'out-of-scope'
        end as reason
    from _answer a
    cross join _url u on u.id = a.url
    cross join _url asker on asker.id = a.asker
    left join _document d on d.url = u.id and d.kind != 'anchors'
    where a.succeeded
    union all
    select u.id, null, 'not-html'
    from _url u cross join _outcome o on o.url = u.id
    where u.in_sitemap and u.internal and o.verdict in ('ok', 'redirect') and not o.is_html and u.state is null
)
where reason is not null
group by url;

-- What --accept forgives. A status forgives only what that status caused.
create view _accepted as
with doubt(url, final, reason, fragment, status) as (
    select url, final, reason, '',
        case
            when verdict = 'redirect' then first_status
            when reason in ('http-error', 'unauthorized', 'rate-limited', 'challenge') then status
        end
    from _outcome where reason is not null
    union all
    select url, url, reason, coalesce(fragment, ''), null from _fault
    union all
    select url, url, reason, '', null from _unread
)
select distinct url, reason, fragment
from doubt
where exists (select 1 from _accept) and exists (
    select 1 from _accept r
    where r.url in (0, doubt.url, doubt.final) and doubt.fragment glob r.fragment
        and (r.what in ('*', doubt.reason) or doubt.status glob replace(r.what, 'x', '?'))
);
