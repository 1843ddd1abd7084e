-- Changes in pages
-- Pages that came or went and, of those read both times, lost anchors and other meta values.
-- same_text(old, new) compares two values but for the move of any address in them.

insert into changes
select 'page-added', u.url, null, s.state, d.title
from new_fate f
cross join new._url u on u.id = f.url
cross join new._document d on d.id = f.document
left join old_state s on s.url = f.twin
where f.fate = 'gone' and f.kind = 'page';

insert into changes
select 'page-removed', u.url, null, d.title, coalesce(iif(s.state = 'ok', 'not HTML', s.state), 'not linked')
from old_fate f
cross join old._url u on u.id = f.url
cross join old._document d on d.id = f.document
left join new_state s on s.url = f.twin
where f.fate = 'gone' and f.kind = 'page';

insert into changes
select 'anchor-removed', (select url from new._url where id = f.twin), a.name, null, null
from old_fate f cross join old._anchor a on a.document = f.document
where f.fate = 'read'
    and not exists (select 1 from new._anchor b where b.document = f.twin_document and b.name = a.name);

-- Most pages keep all their values, in order, and need no closer look.
with edited as materialized (
    select document, twin, twin_document from old_fate f
    where fate = 'read'
        and (select json_group_array(key || '=' || value) from old._meta where document = f.document)
        is not (select json_group_array(key || '=' || value) from new._meta where document = f.twin_document)
),
sides as (
    select e.twin, m.key, m.value as old, null as new
    from edited e cross join old._meta m on m.document = e.document
    union all
    select e.twin, m.key, null, m.value
    from edited e cross join new._meta m on m.document = e.twin_document
    order by 1, 2, 3, 4
),
keys as (
    select twin, key, group_concat(old, char(10)) as old, group_concat(new, char(10)) as new
    from sides group by twin, key
)
insert into changes
select 'meta-changed', u.url, null, key || ': ' || old, key || ': ' || new
from keys cross join new._url u on u.id = twin
where old is not new and not same_text(old, new);
