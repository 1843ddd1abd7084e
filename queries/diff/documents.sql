-- Documents that vanished
-- Files of the site other than pages, such as PDFs, that a visitor could click to and no longer can.

with documents as (
    select v.url, a.content_type,
        (select t.new from twin t where t.old = v.url and t.fit < 2 order by t.fit limit 1) as twin
    from old._outcome v cross join old._answer a on a.id = v.answer
    where v.verdict in ('ok', 'redirect') and v.on_site and not v.is_html
        and v.final not in (select url from old_fate where kind = 'page')
        and exists (
            select 1 from old._link l cross join old._kind k on k.id = l.kind
            where l.url = v.url and k.tag in ('a', 'area') and k.requested
        )
)
insert into changes
select 'document-removed', u.url, null, d.content_type, coalesce(s.state, 'not linked')
from documents d
cross join old._url u on u.id = d.url
left join new._outcome now on now.url = d.twin
left join new_state s on s.url = d.twin
where case
    when d.twin is null then not exists (
        select 1 from old._link l cross join old_fate f on f.url = l.document where l.url = d.url and f.fate = 'unknown'
    )
    -- One that redirects to another file has only moved.
    else exists (select 1 from new_vacant where url = d.twin) and (now.is_html or now.verdict = 'broken')
end;
