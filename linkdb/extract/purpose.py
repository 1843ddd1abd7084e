"""Pages that are there for something other than their content: to redirect, to run a script, to sign in."""

import re
from itertools import islice

from linkdb.extract.attributes import parse_refresh
from linkdb.extract.model import Stub
from linkdb.extract.text import count_words, visible_text
from linkdb.extract.tree import Element, Tree

SHELL_CHARACTERS = 60
"""Enough for "Loading, please wait", and too few for content."""
STUB_WORDS = 40
STUB_LINKS = 3
STUB_SECONDS = 10
MAX_PASSWORD_FIELDS = 10
SIGN_IN_WORDS = 25
"""The most that a sign-in page has outside its forms and navigation."""
TITLED_SIGN_IN_WORDS = 200
"""The same, where its title or heading says that it is one."""
SIGN_IN_NOTICE_WORDS = 50
"""The same, where it has no form and only says to sign in, as a private MediaWiki's does."""
MAX_HEADINGS = 5

_AROUND_CONTENT = "aside,nav,footer,dialog,[role=navigation],[role=complementary],[role=dialog]"
_SIGN_IN_REQUIRED = re.compile(
    r"(?:(?:log|sign)[ -]?in|authentication) required|please (?:log|sign) in|(?:log|sign) in to continue"
    r"|anmeldung erforderlich|connexion nécessaire|es necesario iniciar sesión",
    re.I,
)
_SIGN_IN_TITLE = re.compile(
    r"\b(?:(?:log|sign)[ -]?(?:in|on)|authenticat\w+|password|anmeld\w+|einloggen|connexion|se connecter"
    r"|iniciar sesi[oó]n|iniciar sess[aã]o|acceder|accedi|entrar|inloggen|aanmelden|logga in"
    r"|zaloguj|logowanie|войти|вход)\b|ログイン|登录|登入|로그인",
    re.I,
)


def find_stub(tree: Tree, header: str | None) -> Stub | None:
    """Where the page sends the browser, if it does nothing else. `header` is its Refresh header."""
    stub = parse_refresh(header) if header else None
    tag = next((tag for tag in tree.meta_tags if tag.is_refresh and tag.element not in tree.inert), None)
    if stub is None and tag is not None:
        stub = parse_refresh(tag.content)
        # Inside <noscript> it is for other visitors, unless it stands in for a script that does the same.
        if stub and tag.element.closest("noscript") and not _script_mentions(tree, "location", stub.href):
            return None
    if stub is None or stub.seconds > STUB_SECONDS or stub.href.startswith("#"):
        return None
    is_bare = len(tree.document.select("a[href]")) <= STUB_LINKS
    return stub if is_bare and count_words(visible_text(tree)) <= STUB_WORDS else None


def forwards_fragment(tree: Tree) -> bool:
    """Whether the page refreshes, and has a script that hands the fragment on."""
    return _refreshes(tree) and _script_mentions(tree, ".hash")


def is_shell(tree: Tree) -> bool:
    """Whether the page is empty until its scripts have run."""
    if tree.document.find("a", href=True) is not None or _refreshes(tree):
        return False
    if not any(map(_runs, tree.find_all("script"))):
        return False
    return sum(map(len, visible_text(tree, without="svg").split())) <= SHELL_CHARACTERS


def is_sign_in_page(tree: Tree, title: str | None) -> bool:
    passwords = list(islice(tree.select("input[type=password i]"), MAX_PASSWORD_FIELDS))
    fields = list(filter(_asks_to_sign_in, passwords))
    if not fields:
        return bool(title and _SIGN_IN_REQUIRED.match(title)) and _own_words(tree) <= SIGN_IN_NOTICE_WORDS
    # DokuWiki has one h1 for the site, one for the refusal and one for the form.
    headings = (h1.text for h1 in islice(tree.select("h1"), MAX_HEADINGS) if not h1.closest(_AROUND_CONTENT))
    says_so = _SIGN_IN_TITLE.search(" ".join([title or "", *headings]))
    if not says_so and all(field.closest(f"header,{_AROUND_CONTENT}") for field in fields):
        return False
    return _own_words(tree) <= (TITLED_SIGN_IN_WORDS if says_so else SIGN_IN_WORDS)


def _own_words(tree: Tree) -> int:
    # Some frameworks wrap the whole page in a form, so only a form's own labels are left out.
    return count_words(visible_text(tree, without=f"label,button,select,header,{_AROUND_CONTENT}"))


def _asks_to_sign_in(field: Element) -> bool:
    """False for a field that sets a new password."""
    form = field.closest("form")
    if form is not None and len(form.select("input[type=password i]")) > 1:
        return False
    return field.attr("autocomplete") != "new-password" and not field.closest("[hidden]")


def _refreshes(tree: Tree) -> bool:
    return any(parse_refresh(tag.content) for tag in tree.meta_tags if tag.is_refresh)


def _script_mentions(tree: Tree, *texts: str) -> bool:
    sources = (script.text.replace("\\/", "/") for script in tree.document.find_all("script"))
    return any(all(text in source for text in texts) for source in sources)


def _runs(script: Element) -> bool:
    """False for a data block, such as JSON-LD."""
    kind = (script.attr("type") or "").strip().lower()
    return kind in ("", "module") or kind.endswith(("javascript", "ecmascript"))
