"""What each public name of a crawl file and each of its columns means, and which are worth a facet."""

from typing import NamedTuple


class Name(NamedTuple):
    description: str
    columns: dict[str, str]
    facets: tuple[str, ...] = ()


_URL = "The absolute URL, without its fragment"
_PAGE = "The URL of the page"
_INTERNAL = "1 if the URL is on the site that was crawled"
_VERDICT = "ok, redirect, broken, unverified or skipped"
_REASON = "Why it has that verdict; the table reasons explains each code"
_STATUS = "The last HTTP status in the redirect chain"
_FINAL = "Where the redirect chain ended"
_TIMES = "How many links lead to it"
_FIRST = "The page nearest to a start page that links to it"
_DETAIL = "What went wrong, in more words"
_FILE = "The file on disk, in a crawl of a folder"
_ORIGIN = "Scheme, host and port"
_DELAY = "The Crawl-delay of robots.txt, in seconds"

NAMES = {
    "findings": Name(
        "One row for each problem, however many pages have it.",
        {
            "url": _URL,
            "fragment": "The fragment, where that is what is at fault",
            "verdict": "broken, unverified or redirect",
            "reason": _REASON,
            "status": _STATUS,
            "final_url": _FINAL,
            "times_found": _TIMES,
            "page_count": "How many pages link to it",
            "first_page": _FIRST,
            "is_internal": _INTERNAL,
            "detail": _DETAIL,
            "failing_since": "The start of the first crawl in a row that found it, in UTC",
            "failed_crawls": "How many crawls in a row have found it",
            "suggestion": "The URL that the link probably meant",
            "suggestion_grounds": "Why that URL is suggested",
        },
        ("verdict", "reason", "status", "is_internal"),
    ),
    "urls": Name(
        "One row for each distinct URL, with its verdict, fragments aside.",
        {
            "url": _URL,
            "is_internal": _INTERNAL,
            "verdict": _VERDICT,
            "reason": _REASON,
            "detail": _DETAIL,
            "status": _STATUS,
            "first_status": "The first HTTP status in the redirect chain",
            "final_url": _FINAL,
            "hop_count": "How many redirects it took",
            "content_type": "The media type of the last answer",
            "response_ms": "How long the last answer took, in milliseconds",
            "checked_at": "When it was checked, in UTC",
            "times_found": _TIMES,
            "first_page": _FIRST,
            "host": "The host name, with any port but 80 and 443",
            "is_target": "1 if the crawl was told to start from it",
            "in_sitemap": "1 if a sitemap lists it",
            "file": _FILE,
            "bytes": "The size of its body, where that is known",
        },
        ("verdict", "reason", "status", "is_internal", "content_type"),
    ),
    # No facets: each would read every link of the site.
    "links": Name(
        "One row for each link on each page or style sheet.",
        {
            "page": "The page or style sheet that has the link",
            "url": _URL,
            "fragment": "What follows the #",
            "href": "The address as written",
            "tag": "The element that has it",
            "attribute": "The attribute that has it",
            "text": "The link's text",
            "line": "Its line in the source, from 1",
            "col": "Its column in the source, from 1",
            "is_internal": _INTERNAL,
            "verdict": _VERDICT,
            "reason": _REASON,
            "status": _STATUS,
            "final_url": _FINAL,
            "role": "What the link is for: page, sheet, resource, excluded or not-a-resource",
            "finding_fragment": "The fragment under which findings lists this link",
            "file": "The file that has the link, in a crawl of a folder",
            "rel": "The element's rel attribute",
            "hreflang": "The element's hreflang attribute",
            "source_file": "The file under --source in which a faulty link is written",
            "source_line": "Its line in that file, from 1",
        },
    ),
    "pages": Name(
        "One row for each HTML page that was read for links.",
        {
            "url": _PAGE,
            "depth": "The fewest links from a target, a sitemap entry or any file of a folder",
            "title": "The page's title",
            "bytes": "The size of its HTML, decompressed",
            "in_sitemap": "1 if a sitemap lists it",
            "file": _FILE,
            "needs_scripts": "1 if it is an empty shell that scripts fill",
            "clicks": "The fewest clicks that take a visitor there; empty if none do",
            "h1": "The text of its first h1",
            "h1_count": "How many h1 elements it has",
            "lang": "The language that its html element declares",
            "words": "How many words its visible text has",
            "canonical": "The URL that it names as canonical",
            "content_hash": "A hash of its visible text",
            "indexable": "1 if its robots and canonical rules let search engines index it",
            "images_without_alt": "How many of its images have no alt attribute",
        },
        ("depth", "in_sitemap"),
    ),
    "skips": Name(
        "One row for each URL that was not checked, or was checked and not read.",
        {
            "url": _URL,
            "stage": "check if it was never requested, read if its links were not read",
            "reason": "Why; the table reasons explains each code",
            "detail": "The cause, in more words",
            "first_page": _FIRST,
        },
        ("stage", "reason"),
    ),
    "hops": Name(
        "One row for each answer in a redirect chain, the last included.",
        {
            "url": "The URL that starts the chain",
            "step": "The place in the chain, from 0",
            "hop_url": "The URL requested at this step",
            "status": "Its HTTP status",
            "location": "Where it sent the request next",
        },
        ("status",),
    ),
    "anchors": Name(
        "One row for each place that a fragment can lead to.",
        {"page": _PAGE, "name": "The id, or the name of an a element"},
    ),
    "meta": Name(
        "One row for each title, canonical URL and meta tag.",
        {"page": _PAGE, "key": "title, canonical, or the tag's name or property", "value": "Its content"},
        ("key",),
    ),
    "headers": Name(
        "One row for each caching, robots, link or security header that the site sent.",
        {"url": _URL, "name": "The header's name, in lower case", "value": "Its value"},
        ("name",),
    ),
    "extracts": Name(
        "One row for each value that --extract took from a page.",
        {"page": _PAGE, "name": "The name given to --extract", "value": "The text or attribute that matched"},
        ("name",),
    ),
    "robots": Name(
        "One row for each origin whose robots.txt was asked for.",
        {
            "origin": _ORIGIN,
            "status": "The HTTP status of robots.txt",
            "outcome": "What the crawl made of the answer",
            "detail": _DETAIL,
            "crawl_delay": _DELAY,
            "body": "The text of robots.txt",
            "checked_at": "When it was fetched, in UTC",
        },
        ("outcome",),
    ),
    "robots_decisions": Name(
        "One row for each URL that was held against robots.txt.",
        {"url": _URL, "allowed": "1 if robots.txt allows it"},
        ("allowed",),
    ),
    "hosts": Name(
        "One row for each origin that was sent a request.",
        {
            "origin": _ORIGIN,
            "is_internal": "1 if it is part of the site that was crawled",
            "requests": "How many requests it was sent",
            "robots": "What the crawl made of its robots.txt",
            "crawl_delay": _DELAY,
        },
    ),
    "assertions": Name(
        "One row for each page and each selector of --exists and --absent.",
        {
            "page": _PAGE,
            "selector": "The CSS selector",
            "found": "1 if the page has a match",
            "line": "The line of the first match",
        },
        ("selector", "found"),
    ),
    "fixtures": Name(
        "One row for each check that --fixtures made of a page's meta values.",
        {
            "url": _PAGE,
            "key": "The meta key that was checked",
            "reason": "Why the check failed; empty if it passed",
            "detail": "What was expected, and what was found",
        },
    ),
    "task_results": Name(
        "One row for each page and each function given as --task.",
        {"page": _PAGE, "task": "The function's name", "result": "What it returned, as JSON"},
    ),
    "totals": Name(
        "One row that sums up the crawl.",
        {
            "pages": "Pages read for links",
            "urls": "Distinct URLs",
            "internal": "Distinct URLs on the site",
            "external": "Distinct URLs elsewhere",
            "links": "Link occurrences",
            "broken": "Broken findings",
            "unverified": "Unverified findings",
            "redirects": "Findings that are redirects",
            "unchecked_fragments": "Links whose fragment --no-fragments left unchecked",
            "need_scripts": "Pages that are empty shells without their scripts",
            "untyped": "HTML pages that were served without their type",
            "finished": "1 if the crawl came to its end",
            "complete": "1 if nothing is unverified, or was left out unasked",
        },
    ),
    "runs": Name(
        "One row for each run of linkdb crawl on this file.",
        {
            "id": "The run's number",
            "started_at": "When it began, in UTC",
            "ended_at": "When it ended, in UTC; empty if it is running or was killed",
            "seconds": "How long it took",
            "stop_reason": "Why it stopped",
            "version": "The version of linkdb",
            "settings": "Its settings as JSON, with no secrets",
        },
    ),
    "reasons": Name(
        "One row for each reason code.",
        {
            "reason": "The code",
            "meaning": "What it means",
            "advice": "What would change it",
            "asked_for": "1 if the user chose it, so that a crawl is complete in spite of it",
            "verdict": "The verdict that it gives a URL on the site",
            "external_verdict": "The verdict that it gives a URL elsewhere",
        },
    ),
}
