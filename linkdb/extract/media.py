"""What an answer is: its media type, whether it is HTML in disguise, whether it is a bot challenge."""

import re
from collections.abc import Mapping, Sequence
from functools import lru_cache

_TOKEN = r"[\w!#$%&'*+.^`|~-]+"
_QUOTED = r'"(?:[^"\\]++|\\.)*+"?'
_VALUE = re.compile(rf'(?:[^",]++|{_QUOTED})++', re.S)
_ESSENCE = re.compile(rf"\s*({_TOKEN}/{_TOKEN})\s*(?=;|\Z)", re.A)
_PARAMETER = re.compile(rf";\s*+([^;=]*+)(?:=(?:({_QUOTED})[^;]*+|([^;]*+)))?", re.S)

_BOMS = ((b"\xef\xbb\xbf", "utf-8-sig"), (b"\xff\xfe", "utf-16"), (b"\xfe\xff", "utf-16"))
# MIME Sniffing, "identifying a resource with an unknown MIME type".
_SNIFFED = re.compile(
    r"\s*<(?:!doctype html|html|head|script|iframe|h1|div|font|table|a|style|title|b|body|br|p|!--)[\s>]",
    re.I | re.A,
)
_PROLOGUE = r"(?:\s++|<!--.*?-->|<\?xml[^>]*+>)*+"
_DOCUMENT = re.compile(rf"{_PROLOGUE}<(?:!doctype\s+html|html)[\s>]", re.I | re.S | re.A)
_PAGE = re.compile(
    rf"{_PROLOGUE}<(?:!doctype\s+html|html|head|body|title|meta|link|script|main|header|nav|section|div|center"
    r"|table|form|iframe|h[1-6]|pre|p|a|br|b|font)[\s/>]",
    re.I | re.S | re.A,
)

_CHALLENGE_HEADERS = (
    ("cf-mitigated", "challenge", "Cloudflare"),
    ("x-amzn-waf-action", "challenge", "AWS WAF"),
    ("x-amzn-waf-action", "captcha", "AWS WAF"),
    ("x-vercel-mitigated", "challenge", "Vercel"),
    ("sg-captcha", "challenge", "SiteGround"),
)
# These are on every answer of a protected site, so they count only on a refusal.
_GUARD_HEADERS = {"x-datadome": "DataDome", "x-dd-b": "DataDome", "x-kpsdk-ct": "Kasada"}
# What is in the code of each vendor's challenge page, and not in the pages that it protects.
_MARKERS = {
    b"_cf_chl_opt": "Cloudflare",
    b"cf-browser-verification": "Cloudflare",
    b"/orchestrate/chl_page/": "Cloudflare",
    b"<title>attention required! | cloudflare": "Cloudflare",
    b"captcha-delivery.com/": "DataDome",
    b"'geo.captcha-delivery.com'": "DataDome",
    b"px-captcha": "HUMAN",
    b"captcha.px-cdn.net/": "HUMAN",
    b"_incapsula_resource?cwudnsai": "Imperva",
    b"_incapsula_resource?swudnsai": "Imperva",
    b"window.gokuprops": "AWS WAF",
    b"sec-if-cpt-container": "Akamai",
    b"/_sec/cp_challenge/": "Akamai",
    b"sucuri_cloudproxy_js": "Sucuri",
    b"/.well-known/sgcaptcha/": "SiteGround",
    b"<title>ddos-guard<": "DDoS-Guard",
    b"<title>vercel security checkpoint<": "Vercel",
    b"anubis_challenge": "Anubis",
}
# Honest pages may say these too, so they count only on a refusal or on a page with next to no text.
_PHRASES = {
    b"<title>just a moment": "Cloudflare",
    b"<title>attention required!": "Cloudflare",
    b"incapsula incident id": "Imperva",
}
_SIGNS = (*_MARKERS, *_PHRASES, b"captcha", b"cf-turnstile")
_WALL_BYTES = 100_000
_WALL_LINKS = 10
_WALL_WORDS = 200
_BARE_WALL_WORDS = 40
_CODE = re.compile(rb"<(script|style|title)\b.*?(?:</\1|\Z)[^<>]*+>?|<[^<>]*+>", re.S)
_CAPTCHA = re.compile(rb"captcha|cf-turnstile")
_ASKS_FOR_PROOF = re.compile(
    rb"(?:are|re) (?:you )?(?:a |not a )?(?:human|robot|bot)\b|not a robot|unusual traffic"
    rb"|(?:human|bot) (?:verification|check)|security check"
    rb"|(?:solve|complete|enter) (?:the|this|a) (?:re|h)?captcha|<(?:title|h1)[^<>]{0,200}>[^<]{0,200}captcha"
)
# What sets a contact or sign-in form apart from a form that is only a challenge.
_ORDINARY_FORM = re.compile(
    rb"<textarea(?![^<>]{0,200}captcha)|(?:type|name)=[\"']?(?:e-?mail|password)|contact|recaptcha/api\.js\?render="
)
_WIDGET = re.compile(rb"g-recaptcha|h-captcha|cf-turnstile")


def media_type(values: Sequence[str]) -> tuple[str | None, str | None]:
    """The essence and charset of the Content-Type values, by Fetch's "extract a MIME type"."""
    return _media_type(",".join(values))


@lru_cache(64)
def _media_type(field: str) -> tuple[str | None, str | None]:
    essence = charset = None
    for value in _VALUE.findall(field):
        found = _ESSENCE.match(value)
        if not found or found[1] == "*/*":
            continue
        if found[1].lower() != essence:
            essence, charset = found[1].lower(), None
        labels = (
            re.sub(r'\\(.)|"', r"\1", quoted) or plain.strip()
            for name, quoted, plain in _PARAMETER.findall(value, found.end())
            if name.lower() == "charset"
        )
        charset = next(filter(None, labels), charset)
    return essence, charset


def looks_like_html(start: bytes, *, typed: bool) -> bool:
    """Whether a body that starts so is HTML. If it was `typed` as something else, it must plainly say so."""
    text = _decode_start(start)
    return bool(_DOCUMENT.match(text) or (not typed and _SNIFFED.match(text)))


def is_html_body(start: bytes) -> bool:
    """Whether a body that starts so is an HTML page, and so cannot be an image, a script or a style sheet."""
    return _PAGE.match(_decode_start(start)) is not None


def _decode_start(start: bytes) -> str:
    encoding = next((name for bom, name in _BOMS if start.startswith(bom)), "latin-1")
    return start.decode(encoding, "replace")


def looks_like_challenge(status: int, headers: Mapping[str, list[str]], start: bytes) -> str | None:
    """Why this answer seems meant to keep robots out, or None. Header names are in lower case."""
    if status == 999:
        return "status 999, which is sent to robots"
    for name, value, vendor in _CHALLENGE_HEADERS:
        if name in headers and any(value in given.lower() for given in headers[name]):
            return f"{vendor} challenge ({name})"
    if status not in (403, 429, 503):
        return wall_in_page(start) if start else None
    for name, vendor in _GUARD_HEADERS.items():
        if status != 503 and name in headers:
            return f"{vendor} challenge ({name})"
    page = start.lower()
    if named := _vendor_challenge(_MARKERS, page) or _vendor_challenge(_PHRASES, page):
        return named
    if _CAPTCHA.search(page) and _ASKS_FOR_PROOF.search(page):
        return "a CAPTCHA"
    return "a CAPTCHA" if _WIDGET.search(page) and not _ORDINARY_FORM.search(page) else None


def wall_in_page(start: bytes) -> str | None:
    """Why a page seems to be a bot check, going by its body or the start of that, or None.

    A bot check is small, with few links and little text. So most pages are cleared at a glance.
    """
    if len(start) > _WALL_BYTES or len(start.split(b"<a ", _WALL_LINKS)) > _WALL_LINKS:
        return None
    page = start.lower()
    if not any(map(page.__contains__, _SIGNS)):
        return None
    words = len(_CODE.sub(b" ", page).split())
    # In the text, a marker is only being talked about.
    code = b"".join(found[0] for found in _CODE.finditer(page))
    if words <= _WALL_WORDS and (named := _vendor_challenge(_MARKERS, code)):
        return named
    if words > _BARE_WALL_WORDS:
        return None
    if _WIDGET.search(code) and _ASKS_FOR_PROOF.search(page) and not _ORDINARY_FORM.search(page):
        return "a CAPTCHA"
    return _vendor_challenge(_PHRASES, page)


def _vendor_challenge(signs: Mapping[bytes, str], page: bytes) -> str | None:
    return next((f"{vendor} challenge" for sign, vendor in signs.items() if sign in page), None)
