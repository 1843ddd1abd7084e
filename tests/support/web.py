"""Scripted web servers on loopback."""

import contextlib
import socket
import socketserver
import threading
import time
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler

HANG_UP = object()


def answer(status=200, body=b"", content_type="text/html; charset=utf-8", **headers):
    """A whole HTTP response. `Retry_After=1` adds a header; a value of None leaves one out."""
    content = body.encode() if isinstance(body, str) else body
    headers = {"Content_Type": content_type, "Content_Length": len(content)} | headers
    fields = [(key.replace("_", "-"), text) for key, text in headers.items() if text is not None]
    head = "".join(f"{name}: {text}\r\n" for name, text in fields)
    return f"HTTP/1.1 {status} Status\r\n{head}\r\n".encode("latin-1") + content


def moved(location, status=301, **headers):
    return answer(status, Location=location, **headers)


def page(*hrefs, extra=""):
    """A page with one link to a line, from line 2."""
    anchors = [f'<a href="{href}">to {number}</a>' for number, href in enumerate(hrefs, 1)]
    return "\n".join(["<!doctype html><title>Page</title>", *anchors, extra])


@dataclass
class Seen:
    method: str
    path: str
    headers: dict
    at: float
    socket: socket.socket


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        with contextlib.suppress(OSError):
            super().handle()

    def do_GET(self):
        headers = {name.lower(): value for name, value in self.headers.items()}
        path = self.requestline.split(" ")[1]
        result = self.server.respond(Seen(self.command, path, headers, time.monotonic(), self.connection))
        if result is HANG_UP or result is None:
            self.close_connection = True
        elif self.command == "HEAD":
            self.wfile.write(result.partition(b"\r\n\r\n")[0] + b"\r\n\r\n")
        else:
            self.wfile.write(result)

    do_HEAD = do_POST = do_GET

    def log_message(self, *args):
        pass


class Server(socketserver.ThreadingTCPServer):
    """Serves `routes`: path -> HTML text, `answer()` bytes, HANG_UP, or a function of `Seen` giving one.

    The route "*" takes every other path but /robots.txt. With its own port, each is its own site.
    The made-up addresses that test for soft 404s are left out of `seen`, and get the route "**" or a 404.
    """

    daemon_threads = True
    block_on_close = False
    request_queue_size = 256

    def __init__(self, routes=None, tls=None):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.routes = dict(routes or {})
        self.seen = []
        self.tls = tls
        self.origin = f"{'https' if tls else 'http'}://127.0.0.1:{self.server_address[1]}"
        self.url = self.origin + "/"
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def finish_request(self, request, client_address):
        with (
            contextlib.suppress(OSError),
            self.tls.wrap_socket(request, server_side=True) if self.tls else request as connection,
        ):
            super().finish_request(connection, client_address)

    def respond(self, seen):
        fallback = self.routes.get("**", answer(404))
        if "linkdb-no-such-page" not in seen.path:
            self.seen.append(seen)
            fallback = answer(404) if seen.path == "/robots.txt" else self.routes.get("*", fallback)
        route = self.routes.get(seen.path, fallback)
        result = route(seen) if callable(route) else route
        return answer(body=result) if isinstance(result, str) else result

    def asked(self, path):
        """The methods of the requests for a path, in order."""
        return [seen.method for seen in self.seen if seen.path == path]

    def stop(self):
        self.shutdown()
        self.server_close()
