-- What was left out
-- The URLs left unchecked or unread for each reason, those that make a crawl incomplete first.

select stage, reason, count(*) as urls, meaning, advice, asked_for
from skips join reasons using (reason)
group by stage, reason
order by asked_for, count(*) desc, reason
