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
_DOCUMENT = re.compile(
    r"(?:\s++|<!--.*?-->|<\?xml[^>]*+>)*+<(?:!doctype\s+html|html)[\s>]", re.I | re.S | re.A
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
_MARKERS = {
    "Cloudflare": rb"_cf_chl_opt|cf-browser-verification|<title>(?:just a moment|attention required!)",
    "DataDome": rb"captcha-delivery\.com",
    "HUMAN": rb"px-captcha|captcha\.px-cdn\.net",
    "Imperva": rb"incapsula incident id|_incapsula_resource\?(?:cwudnsai|swudnsai)",
    "AWS WAF": rb"window\.gokuprops",
    "Akamai": rb"sec-if-cpt-container|/_sec/cp_challenge/",
    "Sucuri": rb"sucuri_cloudproxy_js",
    "DDoS-Guard": rb"<title>ddos-guard",
    "Vercel": rb"vercel security checkpoint",
    "Anubis": rb"anubis_challenge",
}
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
    encoding = next((name for bom, name in _BOMS if start.startswith(bom)), "latin-1")
    text = start.decode(encoding, "replace")
    return bool(_DOCUMENT.match(text) or (not typed and _SNIFFED.match(text)))


def looks_like_challenge(status: int, headers: Mapping[str, list[str]], start: bytes) -> str | None:
    """Why this answer seems meant to keep robots out, or None. Header names are in lower case."""
    if status == 999:
        return "status 999, which is sent to robots"
    for name, value, vendor in _CHALLENGE_HEADERS:
        if name in headers and any(value in given.lower() for given in headers[name]):
            return f"{vendor} challenge ({name})"
    if status not in (403, 429, 503):
        return None
    for name, vendor in _GUARD_HEADERS.items():
        if status != 503 and name in headers:
            return f"{vendor} challenge ({name})"
    text = start.lower()
    for vendor, marker in _MARKERS.items():
        if re.search(marker, text):
            return f"{vendor} challenge"
    if _CAPTCHA.search(text) and _ASKS_FOR_PROOF.search(text):
        return "a CAPTCHA"
    return "a CAPTCHA" if _WIDGET.search(text) and not _ORDINARY_FORM.search(text) else None
