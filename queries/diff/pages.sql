-- Changes in pages
-- Pages that came or went and, of those read both times, lost anchors and other meta values.
-- same_text(old, new) compares two values but for the move of any address in them.

insert into changes
select 'page-added', u.url, null, s.state, d.title
from new_fate f
cross join new._url u on u.id = f.url
cross join new._document d on d.url = f.url
left join old_state s on s.url = f.twin
where f.fate = 'gone' and f.kind = 'page';

insert into changes
select 'page-removed', u.url, null, d.title, coalesce(iif(s.state = 'ok', 'not HTML', s.state), 'not linked')
from old_fate f
cross join old._url u on u.id = f.url
cross join old._document d on d.url = f.url
left join new_state s on s.url = f.twin
where f.fate = 'gone' and f.kind = 'page';

insert into changes
select 'anchor-removed', (select url from new._url where id = f.twin), a.name, null, null
from old_fate f cross join old._anchor a on a.document = f.url
where f.fate = 'read' and not exists (select 1 from new._anchor b where b.document = f.twin and b.name = a.name);

-- Most pages keep all their values, in order, and need no closer look.
with edited as materialized (
    select f.twin, o.meta as old, n.meta as new
    from old_fate f
    cross join old._page o on o.document = f.url
    cross join new._page n on n.document = f.twin
    where f.fate = 'read' and o.meta != n.meta
),
sides as (
    select e.twin, json_extract(m.value, '$[0]') as key, json_extract(m.value, '$[1]') as old, null as new
    from edited e cross join json_each(e.old) m
    union all
    select e.twin, json_extract(m.value, '$[0]'), null, json_extract(m.value, '$[1]')
    from edited e cross join json_each(e.new) m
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
