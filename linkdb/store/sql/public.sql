-- The names that users query. docs/schema.md describes them.
-- A computed number is cast, so that it equals the same number typed into a form as text.

create view links as
select p.url as page, u.url, nullif(json_extract(o.value, '$[3]'), '') as fragment,
    l.href || coalesce(json_extract(o.value, '$[4]'), json_extract(o.value, '$[3]'), '') as href,
    k.tag, k.attribute, json_extract(o.value, '$[2]') as text,
    cast(json_extract(o.value, '$[0]') as integer) as line, cast(json_extract(o.value, '$[1]') + 1 as integer) as col,
    u.internal as is_internal,
    case
        -- A link on a soft 404 is never requested, but its URL may be known to work.
        when not k.requested then iif(k.role = 'unfollowed' and v.verdict = 'ok', 'ok', 'skipped')
        when x.url is not null then 'ok'
        else coalesce(f.verdict, v.verdict)
    end as verdict,
    case
        when not k.requested then iif(k.role = 'unfollowed' and v.verdict = 'ok', null, k.role)
        when x.url is null then coalesce(f.reason, v.reason)
    end as reason,
    cast(iif(k.requested, v.status, null) as integer) as status,
    case
        when not k.requested then null
        when v.final != v.url then (select url from _url where id = v.final)
        when v.verdict != 'skipped' then u.url
    end as final_url,
    k.role, f.fragment as finding_fragment, d.file, k.rel, k.hreflang, s.file as source_file, s.line as source_line
from _url u
join _outcome v on v.url = u.id
join _link l on l.url = u.id
join _document d on d.url = +l.document and l.id between d.first_link and d.last_link
join _url p on p.id = d.url
cross join _kind k on k.id = l.kind
join json_each(l.places) o
left join _fault f on f.link = l.id and f.place = o.key
left join _accepted x on x.url = u.id and x.reason = coalesce(f.reason, v.reason) and x.fragment = coalesce(f.fragment, '')
left join _source s on s.link = l.id and s.place = o.key;

create view urls as
select u.url, u.internal as is_internal,
    iif(x.url is null, v.verdict, 'ok') as verdict, iif(x.url is null, v.reason, null) as reason,
    iif(a.body_error is null, a.detail, null) as detail, v.status, v.first_status,
    iif(v.verdict = 'skipped' and v.final = u.id, null, f.url) as final_url,
    v.hop_count, a.content_type, a.ms as response_ms,
    iif(v.verdict = 'skipped' or not a.at, null, strftime('%Y-%m-%dT%H:%M:%SZ', a.at, 'unixepoch')) as checked_at,
    cast(coalesce(t.times_found, 0) as integer) as times_found, p.url as first_page,
    u.site as host, u.is_target, u.in_sitemap, a.file, cast(coalesce(d.bytes, a.bytes) as integer) as bytes
from _url u
join _outcome v on v.url = u.id
left join _accepted x on x.url = u.id and x.reason = v.reason and x.fragment = ''
left join _answer a on a.id = v.answer
left join _url f on f.id = v.final
left join _document d on d.url = v.document
left join _tally t on t.url = u.id
left join _url p on p.id = t.first_page
where t.url is not null or u.start or (v.answer = u.id and u.internal and v.is_html and v.verdict = 'ok');

create view findings as
select u.url, b.fragment, b.verdict, b.reason, v.status, f.url as final_url, b.times_found, b.page_count,
    p.url as first_page, u.internal as is_internal, iif(b.reason = v.reason, a.detail, b.detail) as detail,
    iif(b.verdict = 'redirect', null, coalesce(past.since, (select min(started_at) from runs))) as failing_since,
    cast(iif(b.verdict = 'redirect', null, coalesce(past.crawls, 0) + 1) as integer) as failed_crawls,
    s.suggestion, s.grounds as suggestion_grounds
from _problem b
join _url u on u.id = b.url
join _outcome v on v.url = b.url
left join _url f on f.id = v.final
left join _answer a on a.id = v.answer
left join _url p on p.id = b.first_page
left join _failing past on past.url = u.url and past.fragment = coalesce(b.fragment, '')
left join _suggestion s on s.url = b.url and s.fragment = coalesce(b.fragment, '')
where not exists (
    select 1 from _accepted x where x.url = b.url and x.reason = b.reason and x.fragment = coalesce(b.fragment, '')
);

create view pages as
select u.url, d.depth, d.title, d.bytes,
    cast(u.in_sitemap or u.id in (
        select v.final from _chain c cross join _url s on s.id = c.url cross join _outcome v on v.url = c.url
        where c.step = 0 and s.in_sitemap
    ) or (d.file is not null and d.file in (
        select a.file from _url s cross join _answer a on a.id = s.id where s.in_sitemap and a.file is not null
    )) as integer) as in_sitemap,
    d.file, d.shell as needs_scripts, d.clicks,
    g.h1, g.h1_count, g.lang, g.words, g.canonical, g.content_hash, g.indexable, g.images_without_alt
from _document d
join _url u on u.id = d.url
left join _page g on g.document = d.url
where d.kind = 'page';

create view hops as
select u.url, c.step, h.url as hop_url, a.status, a.location
from _chain c
join _url u on u.id = c.url
left join _answer a on a.id = c.answer
left join _url h on h.id = coalesce(a.url, c.answer)
where (c.step > 0 or a.location is not null) and (u.start or u.id in (select url from _tally));

create view anchors as
select u.url as page, n.name
from _document d join _url u on u.id = d.url join _anchor n on n.document = d.url;

create view meta as
select u.url as page, json_extract(m.value, '$[0]') as key, json_extract(m.value, '$[1]') as value
from _page g join _url u on u.id = g.document join json_each(g.meta) m;

create view headers as
select u.url, json_extract(h.value, '$[0]') as name, json_extract(h.value, '$[1]') as value
from _answer a
join _url u on u.id = a.url
join _headers shared on shared.id = a.headers
join json_each(json_insert(
    shared.fields, '$[#]', json_array('etag', a.etag), '$[#]', json_array('last-modified', a.last_modified)
)) h
where json_extract(h.value, '$[1]') is not null
    -- A URL that was asked for with cookies has several answers. The last is the one that a visitor sees.
    and a.id in (select min(id) from _answer group by url);

create view extracts as
select u.url as page, e.name, e.value from _extract e join _url u on u.id = e.document;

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
select u.url as page, s.selector, s.found, s.line
from _document d join _url u on u.id = d.url join _assertion s on s.document = d.url;

create view task_results as
select u.url as page, t.task, t.result
from _document d join _url u on u.id = d.url join _task t on t.document = d.url;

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
            from _link l
            cross join _outcome v on v.url = l.url
            cross join json_each(l.places) o
            where l.href like '%#' and v.is_html and v.verdict in ('ok', 'redirect')
                and l.kind in (select id from _kind where requested)
                and lower(json_extract(o.value, '$[3]')) not in ('', 'top')
                and json_extract(o.value, '$[3]') not like ':~:%'
        )) as unchecked_fragments,
        (select count(*) from _document where shell and kind = 'page') as need_scripts
)
select cast((select count(*) from _document where kind = 'page') as integer) as pages,
    cast(urls as integer) as urls, cast(internal as integer) as internal, cast(urls - internal as integer) as external,
    cast((select total(link_count) from _document) as integer) as links,
    cast(broken as integer) as broken, cast(unverified as integer) as unverified,
    cast(redirects as integer) as redirects, cast(unchecked_fragments as integer) as unchecked_fragments,
    cast(need_scripts as integer) as need_scripts,
    cast((select count(distinct url) from _answer where sniffed) as integer) as untyped,
    finished,
    cast(finished and not (unverified or unchecked_fragments or need_scripts)
        and not exists (select 1 from skips join reasons using (reason) where not asked_for) as integer) as complete
from _crawl, counted, found, doubts;
