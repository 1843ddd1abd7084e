-- The charts of the overview
-- How many URLs have each verdict, and each status.

with counted as materialized (select verdict, status, count(*) as urls from urls group by verdict, status)
select 'verdict' as chart, verdict as value, sum(urls) as urls from counted group by verdict
union all
select 'status', status, sum(urls) from counted group by status
order by chart, urls desc, value
