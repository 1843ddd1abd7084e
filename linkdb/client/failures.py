"""What each kind of failure means: whether to ask again, to slow down, or to suspect an outage. No I/O."""

from linkdb.extract.dates import http_date
from linkdb.store.records import Answer

_NETWORK = ("dns", "connection", "timeout", "protocol", "proxy")
SHUT_OUT = (401, 403, 406, 418, 444, 451)
"""The statuses with which firewalls turn a client away. ModSecurity is often set to 406 or 418."""


def is_transient(answer: Answer) -> bool:
    """Whether it may pass, so that asking again is worth it."""
    if answer.error:
        return answer.error in _NETWORK
    status = answer.status or 0
    return status in (408, 429) or 500 <= status < 600 or answer.body_error == "truncated"


def deserves_last_try(answer: Answer) -> bool:
    return is_transient(answer) or answer.error in ("robots-unavailable", "rate-limited")


def is_overload(answer: Answer) -> bool:
    """Whether it is how servers shed load."""
    if answer.error:
        return answer.error in ("connection", "timeout")
    return answer.status in (429, 502, 503, 504) or answer.body_error == "truncated"


def suggests_outage(answer: Answer) -> bool:
    """Whether the site would answer so for every URL if it were down, or had shut the crawler out."""
    return (
        answer.status in SHUT_OUT
        or answer.error in ("tls", "challenge", "rate-limited", "robots-unavailable")
        or (is_transient(answer) and answer.status != 408)
    )


def is_unreachable(answer: Answer) -> bool:
    """Whether every other site would fail so if this machine's network were down."""
    return answer.status is None and (answer.error in _NETWORK or answer.error == "robots-unavailable")


def needs_confirming(answer: Answer) -> bool:
    """Whether GET could fare better than HEAD did. Many servers mishandle HEAD."""
    hopeless = ("dns", "tls", "missing-intermediate", "private-address", "rate-limited", "proxy", "action")
    return not (answer.succeeded or answer.leads_to or answer.error in hopeless)


def back_off_seconds(retries_so_far: int) -> float:
    return min(0.5 * 2.0**retries_so_far, 30)


def retry_after_seconds(header: str | None, now: float) -> float | None:
    """What a Retry-After field asks for: a number, or an HTTP date (RFC 9110, section 10.2.3)."""
    if header is None:
        return None
    whole, _, fraction = header.strip().partition(".")
    if header.isascii() and whole.isdigit() and (not fraction or fraction.isdigit()):
        return float(header)
    date = http_date(header)
    return None if date is None else max(0.0, date - now)
