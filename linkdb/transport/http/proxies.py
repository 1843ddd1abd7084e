"""Which proxy a request goes through, by curl's reading of the environment."""

from base64 import b64encode
from collections.abc import Mapping
from ipaddress import ip_address, ip_network
from typing import NamedTuple
from urllib.parse import unquote_to_bytes, urlsplit

from linkdb.errors import LinkdbError
from linkdb.transport.base import FetchError, Response

# HTTP_PROXY is left out, since under CGI a request's Proxy header sets it.
_VARIABLES = {
    "http": ("http_proxy", "all_proxy", "ALL_PROXY"),
    "https": ("https_proxy", "HTTPS_PROXY", "all_proxy", "ALL_PROXY"),
}
_ERROR_PAGE_SIGNS = (
    ("proxy-status", "error="),  # RFC 9209
    ("x-squid-error", "err_"),
    ("server", "tinyproxy"),
)
_DEFAULT_PORTS = {"http": 1080, "https": 443}


class Proxy(NamedTuple):
    variable: str
    secure: bool
    host: str
    port: int
    headers: tuple[tuple[str, str], ...]
    """Its credentials, if it has any."""

    def fault(self, what: str) -> LinkdbError:
        return LinkdbError(f"cannot use the proxy in ${self.variable} ({self.host}:{self.port}): {what}")

    def refusal(self) -> LinkdbError:
        return self.fault("it refused the credentials" if self.headers else "it wants user:password@")


def proxy_failure(what: str) -> FetchError:
    return FetchError("proxy", f"the proxy {what} when asked for this host", inconclusive=True)


def is_error_of_proxy(response: Response) -> bool:
    """Whether the answer to a relayed request is an error page that the proxy made itself."""
    return response.status >= 400 and any(
        sign in (response.header(name) or "").lower() for name, sign in _ERROR_PAGE_SIGNS
    )


def is_refusal(response: Response) -> bool:
    """Whether the answer to a relayed request is the proxy's own demand for credentials."""
    # Tinyproxy answers a wrong password with 401, as if it were the site.
    return response.status == 407 or (
        response.status == 401 and response.header("www-authenticate") == 'Basic realm="Tinyproxy"'
    )


def proxy_for(scheme: str, host: str, environ: Mapping[str, str]) -> Proxy | None:
    variable = next((name for name in _VARIABLES[scheme] if environ.get(name)), None)
    if variable is None or _is_exempt(host, environ.get("no_proxy") or environ.get("NO_PROXY", "")):
        return None
    return _parse(variable, environ[variable].strip())


def _parse(variable: str, value: str) -> Proxy:
    # The value may hold a password, so no message or chained error repeats any of it.
    invalid = LinkdbError(f"${variable} is not a proxy address such as http://user:password@host:3128")
    try:
        url = urlsplit(value if "://" in value else f"http://{value}")
        port = url.port
    except ValueError:
        raise invalid from None
    if not url.hostname or "@" in url.path + url.query + url.fragment:
        raise invalid
    if url.scheme not in _DEFAULT_PORTS:
        raise LinkdbError(f"${variable} names a kind of proxy that is not supported; use http:// or https://")
    headers: tuple[tuple[str, str], ...] = ()
    if url.username is not None:
        secret = b64encode(unquote_to_bytes(f"{url.username}:{url.password or ''}")).decode()
        headers = (("Proxy-Authorization", f"Basic {secret}"),)
    return Proxy(variable, url.scheme == "https", url.hostname, port or _DEFAULT_PORTS[url.scheme], headers)


def _is_exempt(host: str, no_proxy: str) -> bool:
    if no_proxy.strip() == "*":
        return True
    return any(_covers(entry, host) for entry in no_proxy.lower().replace(",", " ").split())


def _covers(entry: str, host: str) -> bool:
    try:
        address = ip_address(host)
    except ValueError:
        return f".{host.removesuffix('.')}".endswith("." + entry.strip("."))
    try:
        return address in ip_network(entry.strip("[]"), strict=False)
    except ValueError:
        return False
