-- Duplicate content
-- Indexable pages whose visible text is the same as another's.
-- Audit (medium): Keep one address for each text, and redirect the others or give them a canonical link to it.
-- Needs: pages, page facts

select url, page_count, first_copy, words, content_hash
from (
    select url, words, content_hash, count(*) over copies as page_count, min(url) over copies as first_copy
    from pages
    where indexable and words > 0 and not needs_scripts
    window copies as (partition by content_hash)
)
where page_count > 1
order by page_count desc, first_copy, url
