-- Each chosen entry, once for each of its first places.
, spot as materialized (
    select b.number, o.id, o.document, row_number() over (partition by b.number order by k.rank, o.id) as nth
    from belongs b
    cross join _occurrence o on o.ref = b.ref
    cross join _rank k on k.document = o.document
),
first_spots as materialized (select number, id, nth from spot where nth <= 10),
uncounted as materialized (
    select number, count(distinct document) as page_count
    from spot
    where {plain_urls} or {unread_pages}
    group by number
)
select c.url, c.fragment, c.verdict, c.reason, c.status, c.final_url, c.times_found,
    coalesce(c.page_count, n.page_count, 0), c.first_page, c.is_internal, c.detail, c.fails, c.known,
    p.url, o.line, o.col + 1, l.text, d.file
from chosen c
left join uncounted n on n.number = c.number
left join first_spots s on s.number = c.number
left join _occurrence o on o.id = s.id
left join _ref r on r.id = o.ref
left join _label l on l.id = r.label
left join _document d on d.id = o.document
left join _url p on p.id = d.url
order by c.number, s.nth
