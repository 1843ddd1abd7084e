-- What is known of one URL
-- Its verdict, and the answer behind it.
-- :url (required) the whole URL, without a fragment
-- :in_folder (required) 1 if the crawl is of files, else 0

select verdict, reason, detail, status, final_url, hop_count, content_type, file,
    :in_folder and is_internal as from_folder
from urls
where url = :url
