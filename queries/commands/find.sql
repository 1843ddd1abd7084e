-- Links to chosen URLs
-- The rows of `linkdb find`, given a temporary table `matching` of what the patterns matched.

select matching.whole as url, links.page
from matching
cross join links on links.url = matching.url
where matching.fragment is null or matching.fragment = links.fragment
order by matching.whole, links.page
