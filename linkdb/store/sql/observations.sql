-- What the crawl saw, and what it has still to do. No verdict is written here.

create table _crawl ( -- one row
    settings text,        -- JSON, as of the last run
    scope text,           -- JSON: the targets, where they led, and the site's hosts
    root text,            -- the address that a lone target stands for, ending in a slash
    max_redirects integer,
    fragments integer,
    depth integer not null default 0, -- of the pages being read
    finished integer not null default 0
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

create table reasons (reason text primary key, meaning text, advice text, asked_for integer) without rowid;

create table _requests (origin text primary key, internal integer, requests integer) without rowid;

create table _note (text text primary key) without rowid;

-- The seen set and the frontier. store/codes.py names the bits of start, need, have and due.
create table _url (
    id integer primary key,
    url text not null unique,
    site text not null,
    internal integer not null,
    sign_in integer not null,
    in_scope integer not null, -- whether a page here is read for its links
    start integer not null,
    hops integer,         -- the fewest redirects that lead here from a link
    need integer not null default 0,
    barred integer not null, -- needs that are never queued here; they count as had
    have integer not null,
    due integer not null default 0, -- what it was needed for when its round opened
    depth integer,
    queue integer not null default 0,
    cap text              -- the cap that keeps it from being read as a page
);
create index _url_waiting on _url (depth, url) where queue = 1;
create index _url_queued on _url (site, internal, queue, url) where queue > 1;

-- Linked URLs that count toward --max-links or --max-variants. They are let in between rounds, in URL order.
create table _candidate (
    url integer primary key,
    need integer not null, -- not yet passed on to _url
    depth integer,
    admitted integer not null default 0,
    refusal text
);
create index _candidate_new on _candidate (url) where need > 0 and refusal is null;
create table _variants (path text primary key, admitted integer not null) without rowid;

-- A URL's own answer has the URL's id, and every chain shares it. Hops that follow a cookie have ids below 0.
-- A row with a fault and no status is a failure or a skip; one with only `next` stands for its twin.
create table _answer (
    id integer primary key,
    url integer not null,
    status integer,
    fault text,
    detail text,
    next integer,         -- the answer that a redirect leads to
    location text,
    fragment text,        -- of the location
    anchor text,          -- as in _label
    by_head integer not null,
    allowed integer,      -- by robots.txt
    content_type text,
    is_html integer not null,
    sniffed integer not null,
    unread text,
    ms integer,
    at integer not null,
    etag text,
    last_modified text,
    file text
);

-- A body that was read: as a `page`, as a style `sheet`, or only for its `anchors`.
create table _document (
    id integer primary key,
    url integer not null unique,
    kind text not null,
    depth integer,
    title text,
    bytes integer,
    file text,
    shell integer not null,
    forwards integer not null, -- a script hands its fragment on to another page
    first_link integer,   -- its occurrences have ids from this one
    last_link integer     -- to this one
);
create table _anchor (document integer, name text, primary key (document, name)) without rowid;
create table _meta (document integer, place integer, key text, value text, primary key (document, place)) without rowid;
create table _assertion (document integer, selector text, found integer, primary key (document, selector)) without rowid;
create table _task (document integer, task text, result text, primary key (document, task)) without rowid;

-- Links repeat, so an occurrence points at a reference, which pairs an address with a label.
-- Those three are shared where a cache allows; their rows need not be distinct.
create table _address (
    id integer primary key,
    url integer not null,
    href text not null,   -- up to its fragment
    tag text,
    attribute text,
    role text not null,
    need integer not null -- 0 for a role that is never requested
);
create table _label (
    id integer primary key,
    fragment text,
    text text,
    written text,         -- the fragment as written, where that differs
    anchor text           -- the fragment decoded and less any text directive, where that differs
);
create table _ref (id integer primary key, address integer not null, label integer not null);
create table _occurrence (
    id integer primary key,
    document integer not null,
    ref integer not null,
    line integer,
    col integer           -- from 0
);

-- One row for each --accept rule and URL that its pattern matches. With no pattern, url is 0. fragment is a glob.
create table _accept (url integer, what text, fragment text, primary key (url, what, fragment)) without rowid;

create table fixtures (url text not null, key text, reason text, detail text);
