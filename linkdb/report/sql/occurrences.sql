-- Every place of every chosen entry, by source file or else by page. The last columns are the fields of Place.
-- An entry that nothing links to comes first, with no page.
select f.*, d.title, nullif(json_extract(p.value, '$[3]'), ''),
    u.url, json_extract(p.value, '$[0]') as line, json_extract(p.value, '$[1]') + 1 as col,
    json_extract(p.value, '$[2]'), d.file, s.file, s.line
from (
    select * from place
    union all
    select number, null, null, null, null from chosen where times_found = 0
) p
cross join finding f on f.number = p.number
left join _document d on d.url = p.document
left join _url u on u.id = p.document
left join _source s on s.link = p.link and s.place = p.key
where {all_pages} or page_wanted(coalesce(u.url, f.url), d.file, s.file)
order by coalesce(s.file, u.url), s.line, u.url, json_extract(p.value, '$[0]'), col, f.number
