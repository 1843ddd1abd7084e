-- The names that users query. docs/schema.md describes them.

create view links as
select p.url as page, u.url, l.fragment, a.href || coalesce(l.written, l.fragment, '') as href,
    a.tag, a.attribute, l.text, o.line, o.col + 1 as col, u.internal as is_internal,
    case
        when not a.need then 'skipped'
        when x.url is not null then 'ok'
        else coalesce(f.verdict, v.verdict)
    end as verdict,
    case
        when not a.need then a.role
        when x.url is null then coalesce(f.reason, v.reason)
    end as reason,
    iif(not a.need, null, v.status) as status,
    case
        when not a.need then null
        when v.final != v.url then (select url from _url where id = v.final)
        when v.verdict != 'skipped' then u.url
    end as final_url,
    a.role, f.fragment as finding_fragment, d.file
from _url u
join _outcome v on v.url = u.id
join _address a on a.url = u.id
join _ref r on r.address = a.id
left join _label l on l.id = r.label
left join _fault f on f.ref = r.id
left join _accepted x on x.url = u.id and x.reason = coalesce(f.reason, v.reason) and x.fragment = coalesce(f.fragment, '')
join _occurrence o on o.ref = r.id
join _document d on d.id = o.document and o.id between d.first_link and d.last_link
join _url p on p.id = d.url;

create view urls as
select u.url, u.internal as is_internal,
    iif(x.url is null, v.verdict, 'ok') as verdict, iif(x.url is null, v.reason, null) as reason,
    iif(a.unread is null, a.detail, null) as detail, v.status, v.first_status,
    iif(v.verdict = 'skipped' and v.final = u.id, null, f.url) as final_url,
    v.hop_count, a.content_type, a.ms as response_ms,
    iif(v.verdict = 'skipped', null, strftime('%Y-%m-%dT%H:%M:%SZ', a.at, 'unixepoch')) as checked_at,
    coalesce(t.times_found, 0) as times_found, p.url as first_page,
    u.site as host, u.start & 1 > 0 or (u.start & 4 > 0 and u.url is (select root from _crawl)) as is_target,
    u.start & 2 > 0 as in_sitemap, a.file
from _url u
join _outcome v on v.url = u.id
left join _accepted x on x.url = u.id and x.reason = v.reason and x.fragment = ''
left join _answer a on a.id = v.answer
left join _url f on f.id = v.final
left join _tally t on t.url = u.id
left join _url p on p.id = t.first_page
where t.url is not null or u.start or (v.answer = u.id and u.internal and v.is_html and v.verdict = 'ok');

create view findings as
select u.url, b.fragment, b.verdict, b.reason, v.status, f.url as final_url, b.times_found, b.page_count,
    p.url as first_page, u.internal as is_internal, iif(b.fragment is null, a.detail, null) as detail
from _problem b
join _url u on u.id = b.url
join _outcome v on v.url = b.url
left join _url f on f.id = v.final
left join _answer a on a.id = v.answer
left join _url p on p.id = b.first_page
where not exists (
    select 1 from _accepted x where x.url = b.url and x.reason = b.reason and x.fragment = coalesce(b.fragment, '')
);

create view pages as
select u.url, d.depth, d.title, d.bytes,
    u.start & 2 > 0 or u.id in (
        select v.final from _chain c cross join _url s on s.id = c.url cross join _outcome v on v.url = c.url
        where c.step = 0 and s.start & 2
    ) or (d.file is not null and d.file in (
        select a.file from _url s cross join _answer a on a.id = s.id where s.start & 2 and a.file is not null
    )) as in_sitemap,
    d.file, d.shell as needs_scripts
from _document d
join _url u on u.id = d.url
where d.kind = 'page';

create view hops as
select u.url, c.step, h.url as hop_url, a.status, a.location
from _chain c
join _url u on u.id = c.url
left join _answer a on a.id = c.answer
left join _url h on h.id = coalesce(a.url, c.answer)
where (c.step > 0 or a.location is not null) and (u.start or u.hops = 0);

create view anchors as
select u.url as page, n.name
from _document d join _url u on u.id = d.url join _anchor n on n.document = d.id;

create view meta as
select u.url as page, m.key, m.value
from _document d join _url u on u.id = d.url join _meta m on m.document = d.id;

create view robots_decisions as
select u.url, a.allowed
from _answer a join _url u on u.id = a.url
where a.allowed is not null and a.id > 0
union all
select distinct u.url, a.allowed
from _answer a join _url u on u.id = a.url
where a.allowed is not null and a.id < 0
    and not exists (select 1 from _answer own where own.id = a.url and own.allowed is not null);

create view skips as
select url, 'check' as stage, reason, detail, first_page from urls where verdict = 'skipped'
union all
select u.url, 'read', n.reason, n.detail, p.url
from _unread n
join _url u on u.id = n.url
left join _tally t on t.url = n.url
left join _url p on p.id = t.first_page
where not exists (select 1 from _accepted x where x.url = n.url and x.reason = n.reason);

create view assertions as
select u.url as page, s.selector, s.found
from _document d join _url u on u.id = d.url join _assertion s on s.document = d.id;

create view task_results as
select u.url as page, t.task, t.result
from _document d join _url u on u.id = d.url join _task t on t.document = d.id;

create view hosts as
select q.origin, q.internal as is_internal, q.requests, r.outcome as robots, r.crawl_delay
from _requests q left join robots r on r.origin = q.origin;

create view totals as
with counted as materialized (
    select count(*) as urls, coalesce(sum(is_internal), 0) as internal from urls
),
found as materialized (
    select count(*) filter (where verdict = 'broken') as broken,
        count(*) filter (where verdict = 'unverified') as unverified,
        count(*) filter (where verdict = 'redirect') as redirects
    from findings
),
doubts as materialized (
    select
        iif((select fragments from _crawl), 0, (
            select count(*)
            from _ref r
            cross join _address a on a.id = r.address
            cross join _outcome v on v.url = a.url
            cross join _label l on l.id = r.label
            cross join _occurrence o on o.ref = r.id
            where lower(coalesce(l.anchor, l.fragment)) not in ('', 'top')
                and v.is_html and v.verdict in ('ok', 'redirect') and a.need
        )) as unchecked_fragments,
        (select count(*) from _document where shell and kind = 'page') as need_scripts
)
select (select count(*) from _document where kind = 'page') as pages,
    urls, internal, urls - internal as external,
    (select coalesce(max(id), 0) from _occurrence) as links,
    broken, unverified, redirects, unchecked_fragments, need_scripts,
    (select count(distinct url) from _answer where sniffed) as untyped,
    finished,
    finished and not (unverified or unchecked_fragments or need_scripts)
        and not exists (select 1 from skips join reasons using (reason) where not asked_for) as complete
from _crawl, counted, found, doubts;
