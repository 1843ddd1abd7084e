-- Outside hosts
-- The other sites that this one links to, the most linked first.

select host, sum(times_found) as links, count(*) as urls,
    sum(verdict = 'broken') as broken, sum(verdict = 'unverified') as unverified,
    sum(verdict = 'skipped') as skipped
from urls
where not is_internal and host != ''
group by host
order by sum(times_found) desc, host
