-- The tables of format 2: what the crawl saw, and what it has still to do. No verdict is written here.
-- A released format never changes. A later one is a migration that runs after this file (see ../schema.py).

create table _crawl ( -- one row
    settings text,        -- JSON, as of the last run
    scope text,           -- JSON: the targets, where they led, and the site's hosts
    root text,            -- the address that a lone target stands for, ending in a slash
    max_redirects integer,
    fragments integer,
    dead_after real,      -- seconds
    signed_in integer not null default 0,
    finished integer not null default 0,
    rules text            -- a digest of the views and reasons that the file holds
);

create table runs (
    id integer primary key,
    started_at text not null,
    ended_at text,
    seconds real,
    stop_reason text,
    version text not null,
    settings text not null
);

create table robots (
    origin text primary key,
    status integer,
    outcome text not null,
    detail text,
    crawl_delay real,
    body text,
    checked_at text not null
);

create table reasons (
    reason text primary key,
    meaning text,
    advice text,
    asked_for integer,
    verdict text,         -- where the URL ends on the site
    external_verdict text -- where it ends elsewhere
) without rowid;

create table _requests (origin text primary key, internal integer, requests integer) without rowid;

create table _note (text text primary key) without rowid;

-- Every URL that was met, and the frontier. `Entry` in ../records.py explains the columns.
create table _url (
    id integer primary key,
    url text not null unique,
    site text not null,
    internal integer not null,
    sign_in integer not null,
    loopback integer not null,
    readable integer not null,
    start integer not null,
    need integer not null,
    have integer not null,
    hops integer,
    depth integer,
    redirect text,
    state text,
    admitted integer not null,
    permit text,
    last_try integer not null,
    is_target integer as (start & 1 > 0),
    in_sitemap integer as (start & 2 > 0),
    in_folder integer as (start & 4 > 0),
    in_baseline integer as (start & 8 > 0),
    needs_page integer as (need & 4 > 0),
    links_pending integer as (need & ~have & 12 > 0)
);
create index _url_queued on _url (site, internal, depth) where state = 'queued';
create index _url_parked on _url (admitted, depth, url) where state = 'parked';

-- A URL's own answer has the URL's id, and every redirect chain that passes there shares it.
-- Once a chain has set a cookie, its further answers are private to its asker, and have ids below 0.
-- A row with an error and no status is a failure or a skip. One with only `next` stands for its http(s) twin.
create table _answer (
    id integer primary key,
    asker integer not null,
    url integer not null,
    next integer,         -- the answer that a redirect leads to
    status integer,
    error text,
    detail text,
    inconclusive integer not null, -- a working link can fail so
    location text,
    permanent integer not null,
    fragment text,        -- of the location
    anchor text,          -- that fragment decoded and less any text directive, where that differs
    by_head integer not null,
    allowed integer,      -- by robots.txt
    content_type text,
    is_html integer not null,
    sniffed integer not null,
    body_error text,      -- why its links were not taken
    bytes integer,
    ms integer,
    at integer not null,
    etag text,
    last_modified text,
    file text,
    headers integer,
    -- Browsers show the body of a redirect that has no Location.
    succeeded integer as (
        error is null and (status between 200 and 299 or status in (301, 302, 303, 307, 308) and location is null)
    )
);

-- Response headers, as a JSON array of [name, value]. Many answers share a row.
create table _headers (id integer primary key, fields text not null);

-- A body that was read: as a `page`, a style `sheet`, a `list` of addresses, a `soft-404`, or only for its `anchors`.
create table _document (
    url integer primary key,
    kind text not null,
    depth integer,
    clicks integer,
    bytes integer,
    file text,
    title text,
    shell integer not null,
    forwards integer not null,     -- a script hands its fragment on to another page
    sign_in_form integer not null,
    is_markup integer not null,    -- its bytes are HTML, whatever its Content-Type says
    link_count integer not null,
    first_link integer not null,   -- its rows of _link have ids from this one
    last_link integer not null     -- to this one
);

-- The facts about a page: one column for each field of `Facts` in extract/model.py.
create table _page (
    document integer primary key,
    meta text not null,   -- a JSON array of [key, value]
    h1 text,
    h1_count integer,
    lang text,
    words integer,
    content_hash text,
    canonical text,
    indexable integer,
    nofollow integer,
    images_without_alt integer
);

create table _anchor (document integer, name text, primary key (document, name)) without rowid;
create table _assertion (
    document integer, selector text, found integer, line integer, primary key (document, selector)
) without rowid;
create table _extract (
    document integer, place integer, name text, value text, primary key (document, place)
) without rowid;
create table _task (document integer, task text, result text, primary key (document, task)) without rowid;

create table _kind (
    id integer primary key,
    tag text,
    attribute text,
    role text not null,
    rel text,
    hreflang text,
    needs_file integer not null, -- an HTML page is no answer to it
    requested integer as (role in ('page', 'sheet', 'resource'))
);

-- One row for each document, kind of link, and address as written up to its fragment.
create table _link (
    id integer primary key,
    document integer not null,
    url integer not null,
    kind integer not null,
    times integer not null, -- the length of `places`
    -- A JSON object, or null: each fragment to look for at `url`, with its decoded form if that differs.
    -- A fragment that points into the document itself, and is there, is left out.
    fragments text,
    href text not null,     -- up to and including any #
    -- A JSON array with an item for each occurrence: [line, column from 0, text], then its fragment if
    -- `href` ends in #, then the fragment as written if that differs. An item's index is its `place`.
    places text not null
);

-- Where an entry of --urls must end.
create table _destination (link integer, place integer, url text, primary key (link, place)) without rowid;

-- Where a faulty or redirected link is written in the files of --source.
create table _source (
    link integer, place integer, file text, line integer, col integer, primary key (link, place)
) without rowid;

-- What a finding's link probably meant. `url` is an id of _url; `fragment` is the finding's, or ''.
create table _suggestion (
    url integer,
    fragment text,
    suggestion text,      -- a URL with its fragment; null if there are only alternatives
    grounds text not null,
    sure integer not null,
    alternatives text,    -- a JSON array of URLs, or null
    primary key (url, fragment)
) without rowid;

-- What failed in the crawls just before this one. `down` counts only 5xx answers and timeouts.
create table _failing (
    url text,
    fragment text,        -- '' for the URL itself
    since text not null,
    crawls integer not null,
    down_since text,
    down_crawls integer not null,
    primary key (url, fragment)
) without rowid;

-- One row for each --accept rule and URL that its pattern matches. With no pattern, url is 0. fragment is a glob.
create table _accept (url integer, what text, fragment text, primary key (url, what, fragment)) without rowid;

create table fixtures (url text not null, key text, reason text, detail text);

-- Each file that `linkdb fix` may edit, as the crawl saw it.
create table _checksum (file text primary key, crc32 integer not null) without rowid;
