-- Deep links that redirect to a home page
-- Links to an inner page that land on the front of a site, which often means that the page is gone.
-- Audit (medium): Link to the page that replaced the old one, or remove the link.

with redirected as (
    select url, final_url, times_found, first_page,
        substr(url, instr(url, '://') + 3) as asked,
        substr(final_url, instr(final_url, '://') + 3) as reached
    from urls
    -- A folder's redirect pages are all requested, also those that nothing links to.
    where verdict = 'redirect' and (times_found > 0 or file is null)
),
paths as (
    -- From the slash after the host, up to any query.
    select *,
        substr(asked, instr(asked, '/'), instr(asked || '?', '?') - instr(asked, '/')) as asked_path,
        substr(reached, instr(reached, '/'), instr(reached || '?', '?') - instr(reached, '/')) as reached_path
    from redirected
),
home(path) as (values ('/'), ('/index.html'), ('/index.htm'), ('/index.php'))
select url, final_url, times_found, first_page
from paths
where reached_path in home and asked_path not in home
order by times_found desc, url
