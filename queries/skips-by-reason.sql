-- Skips by reason
-- How many URLs were left unchecked or unread for each reason, and what would change that.

select stage, reason, count(*) as urls, meaning, advice, min(url) as example
from skips
join reasons using (reason)
group by stage, reason
order by count(*) desc, reason
