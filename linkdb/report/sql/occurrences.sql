-- Every place of every chosen entry, page by page. A start page that nothing links to comes first, with no page.
, spot as (
    select b.number, o.document, o.id, o.ref, o.line, o.col
    from belongs b cross join _occurrence o on o.ref = b.ref
    union all
    select number, null, null, null, null, null from chosen where times_found = 0
)
select p.url, d.file, d.title, s.line, l.text, c.url, coalesce(c.fragment, l.fragment), c.verdict,
    c.reason, c.status, c.final_url, c.detail, c.known
from spot s
cross join chosen c on c.number = s.number
left join _ref r on r.id = s.ref
left join _label l on l.id = r.label
left join _document d on d.id = s.document
left join _url p on p.id = d.url
where page_wanted(coalesce(p.url, c.url), d.file)
order by p.url, s.line, s.col, s.id, s.number
