"""Every reason code, with what it means to a person. `store/sql/judge.sql` hands them out."""

from typing import NamedTuple

VERDICTS = ("broken", "unverified", "redirect", "skipped", "ok")
"""Worst first."""


class Reason(NamedTuple):
    verdicts: tuple[str, ...]
    """Its verdict on the site, then on another site if that differs. Empty for a page that was not read.

    On another site, `store/sql/judge.sql` also makes an inconclusive failure `unverified`.
    """
    meaning: str
    """Notes put it after a count, so it must suit one URL or many."""
    advice: str = ""
    """The option that would change it, as the end of a note."""
    asked_for: bool = False
    """Whether the user chose it, so that the crawl is complete in spite of it."""


_BROKEN, _UNVERIFIED, _REDIRECT, _SKIPPED = (("broken",), ("unverified",), ("redirect",), ("skipped",))
_LOOK = "look by hand, then --accept "

REASONS = {
    "http-error": Reason(_BROKEN, "the server answered with an error", _LOOK + "its status"),
    "dns": Reason(_BROKEN, "the host name was not found", "use --recheck"),
    "connection": Reason(_BROKEN, "the connection failed", "use --recheck"),
    "tls": Reason(_BROKEN, "the secure connection failed", "use --recheck"),
    "protocol": Reason(_BROKEN + _UNVERIFIED, "the answer was not valid HTTP", "use --recheck"),
    "redirect-loop": Reason(_BROKEN, "it redirects in a circle"),
    "too-many-redirects": Reason(_BROKEN, "it redirects too many times"),
    "bad-redirect": Reason(_BROKEN, "it redirects to no valid address"),
    "invalid-url": Reason(_BROKEN, "the address is not a valid URL"),
    "soft-404": Reason(
        _BROKEN + _UNVERIFIED,
        "the answer is the same as for a page that does not exist",
        _LOOK + "soft-404",
    ),
    "wrong-type": Reason(_BROKEN, "an HTML page came in place of the image, script or style sheet"),
    "wrong-destination": Reason(_BROKEN, "it does not end where the list says it must"),
    "missing-base-path": Reason(_BROKEN, "the address lacks the base path that the site is published under"),
    "local-address": Reason(_BROKEN, "the address works only on its author's machine"),
    "misspelt-scheme": Reason(_BROKEN, "the scheme is a misspelling of http or https"),
    "missing-intermediate": Reason(
        _UNVERIFIED,
        "the server leaves out an intermediate certificate, which browsers fetch",
        "use --ca-file or --accept missing-intermediate",
    ),
    "proxy": Reason(_UNVERIFIED, "the proxy did not pass the request on", "see the proxy's rules"),
    "timeout": Reason(_BROKEN + _UNVERIFIED, "no answer came in time", "raise --timeout"),
    "missing-fragment": Reason(
        _BROKEN + _UNVERIFIED, "the page has no such anchor", _LOOK + "missing-fragment"
    ),
    "unauthorized": Reason(
        _UNVERIFIED,
        "the server wants credentials",
        "use --accept unauthorized, or on your own site --header or --cookie-file",
    ),
    "rate-limited": Reason(_UNVERIFIED, "the server asked for fewer requests", "use --delay, or --recheck"),
    "challenge": Reason(_UNVERIFIED, "a bot check stood in the way", _LOOK + "challenge"),
    "login": Reason(
        _UNVERIFIED,
        "a sign-in page stood in the way",
        "use --accept login, or on your own site --header or --cookie-file",
    ),
    "unchecked-fragment": Reason(
        _UNVERIFIED, "the anchor could not be looked for", _LOOK + "unchecked-fragment"
    ),
    "permanent": Reason(_REDIRECT, "it has moved for good"),
    "temporary": Reason(_REDIRECT, "it redirects for now"),
    "excluded": Reason(_SKIPPED, "excluded by a rule", "see --allow and --ignore-selector", asked_for=True),
    "external": Reason(_SKIPPED, "on another site", "use --external", asked_for=True),
    "scheme": Reason(_SKIPPED, "mailto or another scheme outside --scheme", asked_for=True),
    "not-a-resource": Reason(
        _SKIPPED, "a form's action, a placeholder or another address that is no page or file", asked_for=True
    ),
    "action": Reason(
        _SKIPPED, "it may change the site or end the session", "use --allow to request it", asked_for=True
    ),
    "unfollowed": Reason(_SKIPPED, "linked only from a soft 404", asked_for=True),
    "known-external": Reason(
        _SKIPPED, "an outside link that the baseline has too", "leave out --new-external", asked_for=True
    ),
    "url-too-long": Reason(_SKIPPED, "the address is longer than servers accept", "shorten it"),
    "robots": Reason(
        _SKIPPED, "forbidden by robots.txt", "to check there all the same, use --robots-ignore HOST"
    ),
    "robots-unavailable": Reason(
        _SKIPPED, "robots.txt could not be read", "use --recheck, or --robots-ignore HOST"
    ),
    "crawl-delay": Reason(
        _SKIPPED,
        "robots.txt sets a Crawl-delay over 30 s",
        "to check there all the same, use --robots-ignore HOST",
    ),
    "private-address": Reason(_SKIPPED, "the host has a private address", "use --allow-private"),
    "max-links": Reason(_SKIPPED, "the cap on URLs was reached", "raise --max-links"),
    "trap": Reason(
        _SKIPPED, "part of what looks like an endless series", "use --exclude or raise --max-variants"
    ),
    "pending": Reason(_SKIPPED, "not reached yet", "run crawl again to go on"),
    "out-of-scope": Reason((), "outside the part being crawled", "use --mode site", asked_for=True),
    "no-read": Reason((), "matched by --no-read", "leave that out to read it", asked_for=True),
    "nofollow": Reason(
        (),
        "a page with a query, or a wiki's special page, that says nofollow",
        "use --allow to read it",
        asked_for=True,
    ),
    "repeated": Reason(
        (), "the same as an earlier page of its path", "use --allow to read it", asked_for=True
    ),
    "max-depth": Reason((), "too many clicks from a start page", "raise --max-depth"),
    "max-pages": Reason((), "the cap on pages was reached", "raise --max-pages"),
    "too-large": Reason((), "over the size limit", "raise --max-page-size"),
    "truncated": Reason((), "the body was cut short", "use --recheck, or raise --timeout"),
    "unreadable": Reason(
        (),
        "the body could not be decoded or parsed, or has too many links",
        "see linkdb why URL, or use --exclude",
    ),
    "not-html": Reason((), "in a sitemap, but not HTML", "use --accept not-html"),
}
