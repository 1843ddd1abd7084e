"""Carries cookies from hop to hop of one chain. Most chains set none, and never get a jar."""

from linkdb.client.cookies import Jar
from linkdb.engine.access import Headers
from linkdb.engine.job import Visit


def with_cookies(jar: Jar | None, url: str, visit: Visit) -> Jar | None:
    if visit.cookies:
        jar = Jar() if jar is None else jar
        jar.take(url, visit.cookies)
    return jar


def cookie_header(jar: Jar | None, url: str) -> Headers:
    value = None if jar is None else jar.header(url)
    return (("Cookie", value),) if value else ()
