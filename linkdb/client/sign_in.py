"""Tells a sign-in page by its address. No I/O."""

import re

from linkdb import urls

_HINTS = re.compile(r"log|sign|sso|auth|session|saml")
"""Every form below holds one of these. Most URLs hold none, and are spared the slower expressions."""

_PATH = re.compile(
    r"/(?:wp-|service|user|special(?::|%3a)user)?"
    r"(?P<name>log[-_]?(?:in|on)|sign[-_]?in|sso|authwall|sessions?/new|oauth2?/(?:v[\d.]+/)?authorize"
    r"|openid-connect/auth|saml2/redirect/sso)"
    r"(?:\.(?:php|aspx?|jsp|html?|action)|/index\.php)?(?:/(?:identifier|oauth/authorize|login)?)?(?:;.*)?$"
)
_QUERY = re.compile(
    r"(?:^|[&;])(?:"
    r"title=special(?::|%3a)userlogin"  # MediaWiki
    r"|(?:do|action|act|mode|view|op|task)=(?:log[-_]?in|sign[-_]?in)"  # DokuWiki, SMF, phpBB, Joomla
    r"|(?:r|route)=\w+(?:/|%2f)login"  # Yii, OpenCart
    r"|samlrequest=[^&]*"
    r")(?:[&;]|$)"
)
_DOCUMENTATION = re.compile(
    r"/(?:docs?|documentation|help|guides?|manual|reference|tutorials?|learn|kb|blog|articles?|features?)/"
)
_GATEWAY = re.compile(r"(?:.*/(?:o?auth\w*|accounts?|users?|api|saml2?|idp|login|sessions?))?")
"""What comes before an `/sso` that signs in. Elsewhere, as in `/security/sso/`, it is a page's topic."""


def is_sign_in(url: str) -> bool:
    url = url.lower()
    if _HINTS.search(url) is None:
        return False
    path, query = urls.path(url), url.partition("?")[2]
    if _QUERY.search(query):
        return True
    match = _PATH.search(path)
    if match is None:
        return False
    # A site that sends a visitor to sign in mostly says in the query where to return to.
    if query:
        return True
    section = _DOCUMENTATION.search(path)
    if match["name"] == "sso":
        return section is None and _GATEWAY.fullmatch(path, 0, match.start()) is not None
    # `/docs/login` may guard the documentation, but `/docs/cli/login` is part of it.
    return section is None or section.end() > match.start()
