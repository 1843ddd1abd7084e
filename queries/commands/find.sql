-- Links to chosen URLs
-- The rows of `linkdb find`, in no order, given a temporary table `matching` of the URLs that a pattern matched.

select links.url || coalesce('#' || matching.fragment, '') as url, links.page
from matching
cross join links on links.url = matching.url
where matching.fragment is null or matching.fragment = links.fragment
