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
    select w.url, w.step + 1, a.next, w.seen || a.next || ',', w.permanent and a.status in (301, 308),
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

-- The verdict of each URL, fragments aside.
create view _outcome as
select url,
    case
        when reason is null then 'ok'
        when reason in ('permanent', 'temporary') then 'redirect'
        when reason in ('unauthorized', 'rate-limited', 'challenge', 'login') then 'unverified'
        when reason = 'timeout' and not on_site then 'unverified'
        when reason in ('http-error', 'dns', 'connection', 'timeout', 'tls', 'protocol', 'redirect-loop',
            'too-many-redirects', 'bad-redirect', 'invalid-url') then 'broken'
        else 'skipped'
    end as verdict,
    reason, status, first_status, hop_count, final, on_site, answer, is_html, document, fragment, anchor
from (
    select u.id as url,
        case
            when c.ending != 'arrived' then c.ending
            when c.step > 0 and f.sign_in and not u.sign_in
                and (a.status < 300 or a.status in (401, 403) or a.fault in ('external', 'robots', 'private-address'))
                then 'login'
            when a.fault is not null then a.fault
            when a.id is null then coalesce(k.refusal, iif(f.need or k.need, null, unasked.role), 'pending')
            when a.status = 999 then 'challenge'
            when a.status = 429 then 'rate-limited'
            when a.status = 401 or (a.status = 403 and not f.internal) then 'unauthorized'
            when a.status not between 200 and 299 then 'http-error'
            when c.step > 0 then iif(c.permanent, 'permanent', 'temporary')
        end as reason,
        a.status, coalesce(own.status, twin.status) as first_status, coalesce(c.step, 0) as hop_count,
        f.id as final, f.internal as on_site, a.id as answer, a.is_html, d.id as document,
        nullif(c.fragment, '') as fragment, iif(c.fragment is null, null, coalesce(c.anchor, c.fragment)) as anchor
    from _url u
    left join _chain c on c.url = u.id and c.ending is not null
    left join _answer own on own.id = u.id
    left join _answer twin on twin.id = own.next and own.status is null
    left join _answer a on a.id = coalesce(c.answer, u.id)
    left join _url f on f.id = coalesce(a.url, c.answer, u.id)
    left join _document d on d.url = f.id
    left join _candidate k on k.url = f.id
    left join (
        select url, min(role) as role from _address not indexed where not need group by url
    ) unasked on unasked.url = u.id
);

-- References whose URL arrives at a page, but whose fragment was not found there.
-- HTML looks for the fragment as it stands, then decoded, then takes "top" for the top of the page.
create view _fault as
select ref, url, fragment,
    iif(reason = 'missing-fragment' and on_site, 'broken', 'unverified') as verdict, reason
from (
    select r.id as ref, o.url, o.on_site, o.document,
        iif(o.anchor is null, l.fragment, o.fragment) as fragment,
        coalesce(o.anchor, l.anchor, l.fragment) as name,
        iif(
            o.document is null
                or (select shell or forwards from _document where id = o.document)
                or substr(coalesce(o.anchor, l.anchor, l.fragment), 1, 1) in ('/', '!'),
            'unchecked-fragment', 'missing-fragment'
        ) as reason
    from _ref r
    cross join _address a on a.id = r.address
    cross join _outcome o on o.url = a.url
    cross join _label l on l.id = r.label
    where (select fragments from _crawl)
        and (a.need & 2 or (a.need and exists (select 1 from _answer where fragment is not null)))
        and o.is_html and o.verdict in ('ok', 'redirect')
) sought
where name is not null
    and case
        when exists (select 1 from _anchor n where n.document = sought.document and n.name = sought.name) then 0
        when lower(name) in ('', 'top') then 0
        else not exists (
            select 1 from _anchor n
            where n.document = sought.document and n.name in (
                substr(fragment, 1, instr(fragment || ':~:', ':~:') - 1),
                iif(on_site, null, 'user-content-' || sought.name)
            )
        )
    end;

-- The order that decides a first page: the shallowest, then by URL.
create view _rank as
select d.id as document, d.url, row_number() over (order by d.depth, u.url) as rank
from _document d cross join _url u on u.id = d.url
where d.kind != 'anchors';

-- How often each URL is linked. Going by reference first reads each table in its own order.
-- Beside min(), SQLite takes a bare column from the row with the minimum.
create view _tally as
select url, times_found, first_page
from (
    select a.url, sum(uses) as times_found, first_page, min(rank)
    from (
        select o.ref, count(*) as uses, k.url as first_page, min(k.rank) as rank
        from _occurrence o cross join _rank k on k.document = o.document
        group by o.ref
    ) used
    cross join _ref r on r.id = used.ref
    cross join _address a on a.id = r.address
    group by a.url
);

-- One row for each problem. Its fragment is null where the fault is the URL's own.
create view _problem as
with faulty(ref, url, fragment, verdict, reason) as (
    select ref, url, fragment, verdict, reason from _fault
    union all
    select r.id, o.url, null, o.verdict, o.reason
    from _outcome o
    cross join _address a on a.url = o.url
    cross join _ref r on r.address = a.id
    where o.verdict in ('broken', 'unverified', 'redirect') and a.need
        and r.id not in (select ref from _fault)
),
linked as (
    select f.url, f.fragment, f.verdict, f.reason, count(*) as times_found,
        count(distinct o.document) as page_count, k.url as first_page, min(k.rank)
    from faulty f
    cross join _occurrence o on o.ref = f.ref
    cross join _rank k on k.document = o.document
    group by f.url, f.fragment
)
select url, fragment, verdict, reason, times_found, page_count, first_page from linked
union all
select o.url, null, o.verdict, o.reason, 0, 0, null
from _outcome o cross join _url u on u.id = o.url
where o.verdict in ('broken', 'unverified', 'redirect')
    and u.start > (o.verdict = 'redirect') -- a target that redirects is no problem
    and o.url not in (select url from linked where fragment is null);

-- URLs that were checked and not read. In a folder, a file has been read under its own address.
create view _unread as
select url, min(reason) as reason, detail
from (
    select u.id as url, iif(a.unread is null, null, a.detail) as detail,
        case
            when a.unread is not null then a.unread
            when d.id is not null then null
            when u.need & ~u.have & 12 and a.id > 0 then 'pending' -- as a page or a sheet
            when not a.is_html then null
            when coalesce(u.cap, k.refusal) is not null then coalesce(u.cap, k.refusal)
            when u.internal and u.need & 4 and a.file is null then 'out-of-scope'
        end as reason
    from _answer a
    cross join _url u on u.id = a.url
    left join _document d on d.url = u.id and d.kind != 'anchors'
    left join _candidate k on k.url = u.id
    where a.status between 200 and 299 and a.fault is null
    union all
    select u.id, null, 'not-html'
    from _url u cross join _outcome o on o.url = u.id
    where u.start & 2 and u.internal and o.verdict in ('ok', 'redirect') and not o.is_html and not u.queue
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
    select url, url, reason, fragment, null from _fault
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
