"""The dates of HTTP fields."""


def http_date(text: str) -> int | None:
    """Seconds since 1970, from any of the forms that servers send; None if it is no date."""
    from email.utils import mktime_tz, parsedate_tz  # slow to import, and seldom needed

    try:
        date = parsedate_tz(text)
        return mktime_tz(date) if date else None
    except (ValueError, OverflowError):
        return None
