-- Documents whose links may differ
-- Most have the same links in the same order, which one pass over both crawls shows.

create table edited as
select f.url as old, f.twin as new
from old_fate f
cross join old._document d on d.url = f.url
cross join new._document e on e.url = f.twin
where f.fate = 'read' and (
    d.last_link - d.first_link != e.last_link - e.first_link
    or exists (
        select 1
        from old._link a cross join new._link b on b.id = a.id - d.first_link + e.first_link
        where a.id between d.first_link and d.last_link and (
            ((a.href like '%#' or b.href like '%#') and a.places != b.places) -- the fragments are in `places`
            or not exists (select 1 from twin t where t.old = a.url and t.new = b.url)
        )
    )
);
