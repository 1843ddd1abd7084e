-- The history and repair of one finding
-- How long it has been failing, and what was probably meant.
-- :url (required) the whole URL, without a fragment
-- :fragment (default none) the fragment that is at fault

select null as failing_since, null as failed_crawls, null as suggestion
from findings
where url = :url and (fragment is null or fragment = :fragment)
order by fragment is null
