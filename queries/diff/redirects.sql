-- Changes in redirects
-- URLs that answered both times and now lead elsewhere, or that began or ceased to redirect.

with answered as (
    select t.new as url, o.reason as old_reason, n.reason as new_reason,
        -- Of a chain that was not followed to its end, only the first step is known.
        'skipped' in (o.verdict, n.verdict) as cut,
        o.verdict = 'redirect' and n.verdict = 'redirect' and o.reason != n.reason as other_kind,
        iif(o.hop_count, o.final, null) as old_final, iif(n.hop_count, n.final, null) as new_final,
        (select coalesce(a.url, c.answer) from old._chain c left join old._answer a on a.id = c.answer
            where c.url = o.url and c.step = 1) as old_next,
        (select coalesce(a.url, c.answer) from new._chain c left join new._answer a on a.id = c.answer
            where c.url = n.url and c.step = 1) as new_next
    from twin t
    cross join old._outcome o on o.url = t.old
    cross join new._outcome n on n.url = t.new
    where (o.hop_count or n.hop_count)
        and t.fit = (select min(fit) from twin where old = t.old)
        and t.fit = (select min(fit) from twin where new = t.new)
        and (o.hop_count or o.status < 500 and o.verdict in ('ok', 'broken'))
        and (n.hop_count or n.status < 500 and n.verdict in ('ok', 'broken'))
),
compared as (
    select *, iif(cut, old_next, old_final) as old, iif(cut, new_next, new_final) as new from answered
),
judged as (
    select *, exists (select 1 from twin t where t.old = c.old and t.new = c.new) as same_end from compared c
)
insert into changes
select 'redirect-changed', u.url, null,
    o.url || iif(same_end, ' (' || old_reason || ')', ''), n.url || iif(same_end, ' (' || new_reason || ')', '')
from judged j
cross join new._url u on u.id = j.url
left join old._url o on o.id = j.old
left join new._url n on n.id = j.new
where other_kind or not same_end;
