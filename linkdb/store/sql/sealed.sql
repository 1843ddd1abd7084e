-- The tables that hold the views of judge.sql once a crawl has stopped, in the order that they are filled.

create table _chain (
    url integer, step integer, answer integer, permanent integer, fragment text, anchor text, ending text,
    primary key (url, step)
) without rowid;

create table _outcome (
    url integer primary key, verdict text, reason text, status integer, first_status integer, hop_count integer,
    final integer, on_site integer, answer integer, is_html integer, document integer, fragment text, anchor text,
    is_down integer
);

create table _fault (
    link integer, place integer, document integer, url integer, fragment text, verdict text, reason text,
    detail text, primary key (link, place)
) without rowid;

create table _rank (document integer primary key, rank integer);

create table _tally (url integer primary key, times_found integer, first_page integer);

create table _problem (
    url integer, fragment text, verdict text, reason text, detail text, times_found integer, page_count integer,
    first_page integer, unique (url, fragment, reason)
);

create table _unread (url integer primary key, reason text, detail text);

create table _accepted (url integer, reason text, fragment text, primary key (url, reason, fragment)) without rowid;
