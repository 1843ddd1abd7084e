-- Broken links by page
-- Every place that has a broken link, in the order that an editor would mend them.
-- :page (default all) only pages whose URL has this text

select page, line, text, url, fragment, reason, status
from links
where url in (select url from findings where verdict = 'broken')
    and verdict = 'broken'
    and instr(page, :page)
order by page, line, col
