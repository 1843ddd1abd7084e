"""When to ask again, and how long to wait first. No I/O."""

from linkdb.extract.dates import http_date
from linkdb.store.records import Answer

LONGEST_RETRY_AFTER = 60

_NETWORK = ("dns", "connection", "timeout", "protocol")


def is_transient(answer: Answer) -> bool:
    if answer.fault:
        return answer.fault in _NETWORK
    status = answer.status or 0
    return status in (408, 429) or 500 <= status < 600 or answer.unread == "truncated"


def suggests_outage(answer: Answer) -> bool:
    return (
        answer.status in (401, 429)
        or answer.fault == "tls"
        or (is_transient(answer) and answer.status != 408)
    )


def needs_confirming(answer: Answer) -> bool:
    """Whether GET could fare better than HEAD did. Many servers mishandle HEAD."""
    return not (answer.succeeded or answer.leads_to or answer.fault in ("dns", "tls", "private-address"))


def back_off(tries: int) -> float:
    """Seconds before the next try, after `tries` more than the first."""
    return min(0.5 * 2.0**tries, 30)


def retry_after(header: str | None, now: float) -> float | None:
    """The seconds that a Retry-After field asks for: a number, or an HTTP date (RFC 9110, section 10.2.3)."""
    if header is None:
        return None
    whole, _, fraction = header.strip().partition(".")
    if header.isascii() and whole.isdigit() and (not fraction or fraction.isdigit()):
        return float(header)
    date = http_date(header)
    return None if date is None else max(0.0, date - now)
