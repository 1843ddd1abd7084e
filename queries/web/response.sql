-- The response for one URL
-- When it came, how long it took and, in a folder, the file that it came from.
-- :url (required) the whole URL, without a fragment

select checked_at, response_ms, file from urls where url = :url
