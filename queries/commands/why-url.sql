-- What is known of one URL
-- Its verdict, and the answer behind it.
-- :url (required) the whole URL, without a fragment

select verdict, reason, detail, status, final_url, hop_count, content_type, file
from urls
where url = :url
