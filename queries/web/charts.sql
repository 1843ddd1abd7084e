-- The charts of the overview
-- How many URLs have each verdict and each status, and how many were left out for each reason.

with counted as materialized (select verdict, status, count(*) as urls from urls group by verdict, status)
select 'verdict' as chart, verdict as value, sum(urls) as urls from counted group by verdict
union all
select 'status', status, sum(urls) from counted group by status
union all
select 'skip', reason, count(*) from skips group by reason
order by chart, urls desc, value
