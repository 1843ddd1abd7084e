-- Copies the tables of format 1, renamed with the prefix `old`, into those of format 2. This never changes.

insert into _crawl (settings, scope, root, max_redirects, fragments, finished)
select settings, scope, root, max_redirects, fragments, finished from old_crawl;

insert into runs select * from oldruns;
insert into robots select * from oldrobots;
insert into fixtures select * from oldfixtures;
insert into _requests select * from old_requests;
insert into _note select * from old_note;
insert into _accept select * from old_accept;

-- Format 1 held back, in _candidate, the needs that --max-links or --max-variants could refuse.
-- It had no `have` bit for reading a start page (16): that went with the bit for a page (4).
insert into _url
select u.id, u.url, u.site, u.internal, u.sign_in, 0, u.in_scope,
    u.start | (u.start & 4 > 0 and u.url is (select root from _crawl)), -- a folder's front page is its target
    u.need | coalesce(k.need, 0),
    iif(k.refusal is not null and a.id is null, 63, u.have | iif(u.have & 4 and u.need & 16, 16, 0)),
    u.hops, coalesce(u.depth, k.depth),
    (select url || iif(a.fragment is null, '', '#') from old_url where id = a.next),
    iif(u.queue or (k.need and k.refusal is null), 'queued', null),
    u.need > 0, u.cap, 0
from old_url u
left join old_candidate k on k.url = u.id
left join old_answer a on a.id = u.id;

insert into _answer
select id, iif(id > 0, id, -id / 128), url, next, status, fault, detail, 0, location, coalesce(status in (301, 308), 0),
    fragment, anchor, by_head, allowed, content_type, is_html, sniffed, unread, null, ms, at, etag, last_modified,
    file, null
from old_answer;

insert or ignore into _answer (id, asker, url, error, inconclusive, permanent, by_head, is_html, sniffed, at)
select url, url, url, refusal, 0, 0, 0, 0, 0, 0 from old_candidate where refusal is not null;

update _url set permit = k.refusal, have = have | 12
from old_candidate k
where k.url = _url.id and k.refusal is not null and not exists (select 1 from _answer where id = k.url and at = 0);

insert into _kind (tag, attribute, role, needs_file) select distinct tag, attribute, role, 0 from old_address;

insert into _link (document, url, kind, times, fragments, href, places)
select document, url, kind, count(*),
    nullif(json_group_object(fragment, anchor) filter (where fragment is not null), '{}'),
    href,
    json_group_array(json(place))
from (
    select d.url as document, a.id as address, a.url, k.id as kind, a.href, l.fragment, l.anchor,
        case
            when l.written is not null then json_array(o.line, o.col, l.text, l.fragment, l.written)
            when l.fragment is not null then json_array(o.line, o.col, l.text, l.fragment)
            else json_array(o.line, o.col, l.text)
        end as place
    from old_occurrence o
    cross join old_document d on d.id = o.document
    cross join old_ref r on r.id = o.ref
    cross join old_address a on a.id = r.address
    cross join old_label l on l.id = r.label
    cross join _kind k on k.tag is a.tag and k.attribute is a.attribute and k.role = a.role
    order by d.url, a.id, o.id
)
group by document, address
order by document, address;

insert into _document
select d.url, d.kind, d.depth, null, d.bytes, d.file, d.title, d.shell, d.forwards, 0, 0,
    coalesce(l.link_count, 0), coalesce(l.first_link, 1), coalesce(l.last_link, 0)
from old_document d
left join (
    select document, sum(times) as link_count, min(id) as first_link, max(id) as last_link from _link group by document
) l on l.document = d.url;

insert into _page (document, meta)
select d.url, (
    select json_group_array(json_array(key, value))
    from (select key, value from old_meta where document = d.id order by place)
)
from old_document d where d.kind = 'page';

insert into _anchor select d.url, n.name from old_anchor n cross join old_document d on d.id = n.document;

insert into _assertion
select d.url, s.selector, s.found, null from old_assertion s cross join old_document d on d.id = s.document;

insert into _task select d.url, t.task, t.result from old_task t cross join old_document d on d.id = t.document;
