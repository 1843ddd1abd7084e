-- robots.txt decisions
-- Whether robots.txt allowed each URL, the forbidden ones first.

select url, allowed
from robots_decisions
order by allowed, url
