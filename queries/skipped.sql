-- Skipped URLs
-- Each URL that was left unchecked or unread.
-- :reason (default all) only this reason, such as robots

select url, stage, reason, detail, first_page
from skips
where :reason in ('', reason)
order by reason, url
