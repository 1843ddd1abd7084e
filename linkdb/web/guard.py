"""Keeps a served crawl on this machine: other sites cannot read it, and its pages load nothing from them."""

import re
from typing import Any

from datasette.utils.asgi import Response

_LOOPBACK = re.compile(rb"(?:127\.0\.0\.1|localhost|\[::1\])(?::\d+)?", re.IGNORECASE)
_HEADERS = [
    # Datasette's own pages have inline scripts and styles.
    (b"content-security-policy", b"default-src 'self' 'unsafe-inline' data:; frame-ancestors 'none'"),
    (b"referrer-policy", b"same-origin"),
]


def guarded(app: Any) -> Any:
    """Wraps an ASGI application."""

    async def answer(scope: Any, receive: Any, send: Any) -> None:
        async def send_with_headers(message: Any) -> None:
            if message["type"] == "http.response.start":
                message = {**message, "headers": [*message.get("headers", []), *_HEADERS]}
            await send(message)

        # A site that points its own name at 127.0.0.1 would count as the same origin in a browser.
        if scope["type"] == "http" and not _LOOPBACK.fullmatch(dict(scope["headers"]).get(b"host", b"")):
            await Response.text("Ask for this page at 127.0.0.1 or localhost.", status=403).asgi_send(send)
        else:
            await app(scope, receive, send_with_headers)

    return answer
