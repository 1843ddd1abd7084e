-- One URL
-- Its answer, and the verdict of links to it or to one fragment of it.
-- :url (required) the URL
-- :fragment (default none) the fragment

select coalesce(f.verdict, u.verdict) as verdict, r.reason, r.meaning, r.advice, u.detail, u.status,
    u.content_type, u.response_ms, u.checked_at, f.page_count, (select title from pages where url = :url) as title
from urls u
left join (select * from findings where url = :url and fragment is :fragment) f
left join reasons r on r.reason = coalesce(f.reason, u.reason)
where u.url = :url
