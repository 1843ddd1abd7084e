-- The history and repair of one finding
-- How long it has been failing, and what was probably meant.
-- :url (required) the whole URL, without a fragment
-- :fragment (default none) the fragment that is at fault

select f.failing_since, f.failed_crawls, f.suggestion, f.suggestion_grounds, s.alternatives
from findings f
left join _suggestion s on s.url = (select id from _url where url = :url) and s.fragment = coalesce(f.fragment, '')
where f.url = :url and (f.fragment is null or f.fragment = :fragment)
order by f.fragment is null
