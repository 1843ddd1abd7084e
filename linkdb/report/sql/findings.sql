-- Each chosen entry, once for each of its first ten places. The last columns are the fields of Place.
, first_place as materialized (
    select * from (
        select p.number, p.document, p.value, s.file as source_file, s.line as source_line,
            row_number() over (
                partition by p.number
                order by s.file is null, k.rank, json_extract(p.value, '$[0]'), json_extract(p.value, '$[1]')
            ) as nth
        from place p
        cross join _rank k on k.document = p.document
        left join _source s on s.link = p.link and s.place = p.key
    )
    where nth <= 10
)
select f.*,
    u.url, json_extract(p.value, '$[0]'), json_extract(p.value, '$[1]') + 1, json_extract(p.value, '$[2]'),
    d.file, p.source_file, p.source_line
from finding f
left join first_place p on p.number = f.number
left join _document d on d.url = p.document
left join _url u on u.id = p.document
order by f.number, p.nth
