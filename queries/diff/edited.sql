-- Documents whose links differ
-- Most have the same links in the same order, which one pass over both crawls shows.

create table edited as
select f.document as old, f.twin_document as new
from old_fate f
cross join old._document d on d.id = f.document
cross join new._document e on e.id = f.twin_document
where f.fate = 'read' and (
    d.last_link - d.first_link is not e.last_link - e.first_link
    or exists (
        select 1
        from old._occurrence o
        cross join new._occurrence p on p.id = o.id - d.first_link + e.first_link
        cross join old._ref r on r.id = o.ref
        cross join new._ref s on s.id = p.ref
        cross join old._address a on a.id = r.address
        cross join new._address b on b.id = s.address
        cross join old._label l on l.id = r.label
        cross join new._label m on m.id = s.label
        where o.id between d.first_link and d.last_link and (
            l.fragment is not m.fragment
            or not exists (select 1 from twin t where t.old = a.url and t.new = b.url)
        )
    )
);
