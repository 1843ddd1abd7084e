"""Says why a start page or a sitemap gave nothing to read, and which option would help."""

from collections.abc import Sequence

from linkdb.client.redirects import Hop
from linkdb.client.sign_in import is_sign_in
from linkdb.crawler.scope import Scope
from linkdb.reasons import REASONS

_YOUR_SITE = "if the site is yours, give it as a target with --robots ignore"
_ELSEWHERE = "if it leads to another host, give that as a target, or use --remap"
_ADVICE = {
    "robots": _YOUR_SITE,
    "robots-unavailable": _YOUR_SITE,
    "crawl-delay": _YOUR_SITE,
    "missing-intermediate": "trust its certificate with --ca-file, or use --insecure",
    "permanent": _ELSEWHERE,
    "temporary": _ELSEWHERE,
    "http-error": "check the addresses, or move them with --remap",
    "dns": "check its spelling",
    "connection": "check its scheme and port, or raise --retries",
    "redirect-loop": "if it needs cookies, use --cookies",
    "too-many-redirects": "raise --max-redirects",
    "challenge": "try another --user-agent, or a --header that lets the crawl in",
    "rate-limited": "try again later, with --delay",
    "truncated": "raise --retries",
    "unreadable": "try --parser html5lib",
    "scheme": "see --scheme",
    "not-html": "give a --sitemap of pages",
}
_CREDENTIALS = (
    "give credentials with --header or --cookie-file, or as user:password@ in the URL;"
    " they go only to the origin typed"
)


def why_unread(hops: Sequence[Hop], scope: Scope) -> str | None:
    """None if the chain ends in a body."""
    answer, where = hops[-1].result.answer, hops[-1].url
    credentials = (
        "sign in again, and check the password, --header or --cookie-file that was sent"
        if scope.credentials.is_signed_in(hops[0].url)
        else _CREDENTIALS
    )
    if len(hops) > 1 and is_sign_in(where) and not is_sign_in(hops[0].url):
        return f"it leads to a sign-in page, {where}: {credentials}"
    content = hops[-1].result.content
    if (
        content
        and content.sign_in_form
        and scope.credentials.is_signed_in(hops[0].url)
        and not is_sign_in(hops[0].url)
    ):
        return f"it answers with a sign-in form: {credentials}"
    if reason := answer.error or answer.body_error:
        cause = explained(reason, answer.detail)
    elif answer.succeeded:
        return None
    else:
        advice = "raise --retries" if (answer.status or 0) >= 500 else "check the address"
        if answer.status in (401, 403):
            advice = credentials if scope.credentials.is_signed_in(where) else _CREDENTIALS
        elif answer.status == 429:
            advice = _ADVICE["rate-limited"]
        cause = f"the server answered {answer.status}: {advice}"
    return cause if len(hops) == 1 else f"it leads to {where}, where {cause}"


def explained(reason: str, detail: str | None = None) -> str:
    meaning, advice = REASONS[reason].meaning, _ADVICE.get(reason, REASONS[reason].advice)
    if detail and reason in ("dns", "connection", "tls"):
        meaning = detail
        if reason == "tls":  # where --ca-file would help, the detail says so
            advice = "to take any certificate, use --insecure" if "certificate" in detail else ""
    elif detail:
        meaning += f" ({detail})"
    return f"{meaning}; {advice}" if advice else meaning
