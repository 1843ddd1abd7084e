-- Mixed content
-- Images, scripts, style sheets and frames that an https:// page loads over plain http://.
-- Audit (high): Load each of these over https://, because browsers block or rewrite it otherwise.

select page, line, tag, attribute, url
from links
where url glob 'http://*' and page like 'https://%'
    and (role in ('sheet', 'resource') or tag in ('iframe', 'frame'))
order by page, line, col
