"""The elements whose links are not to be requested as they stand."""

import re
from collections.abc import Iterator, Sequence

from linkdb.extract.model import Role
from linkdb.extract.tree import Element, Tree, with_descendants

# `{{ url }}`, `${url}`, `{url}`, `{% url %}`, `<%= url %>` and Polymer's `[[url]]`.
_PLACEHOLDER = re.compile(r"\{|<%|\[\[")
_URL_ATTRIBUTES = ("href", "xlink:href", "src", "srcset", "poster", "data", "background", "style")

_METHOD_ATTRIBUTES = (
    "data-method",  # Rails UJS, Phoenix, Yii
    "data-turbo-method",
    "hx-method",
    "data-hx-method",
    "up-method",  # Unpoly
    "data-ajax-method",  # ASP.NET
)
_ACTION_ATTRIBUTES = [
    f"{prefix}-{method}" for prefix in ("hx", "data-hx") for method in ("post", "put", "patch", "delete")
] + ["data-confirm", "data-turbo-confirm", "hx-confirm", "up-confirm"]
_ACTIONS = ",".join(
    [f"a[{name}]:not([{name}=''],[{name}=get i])" for name in _METHOD_ATTRIBUTES]
    + [f"a[{name}]" for name in _ACTION_ATTRIBUTES]
)
# MediaWiki answers 404 for these lists of pages and changes when they are empty, though they work.
_MEDIAWIKI_LISTS = ":is(#t-whatlinkshere,#t-recentchangeslinked,#n-recentchanges,#t-contributions) a"


def unusual_roles(tree: Tree, ignore: Sequence[str], signed_in: bool) -> dict[Element, Role]:
    roles: dict[Element, Role] = {}
    if signed_in:
        roles.update(dict.fromkeys(tree.document.select(_ACTIONS), "action"))
    if tree.inert:
        roles.update(dict.fromkeys(_unfilled(tree.inert), "not-a-resource"))
    if any("generator" in tag.names and tag.content.startswith("MediaWiki ") for tag in tree.meta_tags):
        roles.update(dict.fromkeys(tree.document.select(_MEDIAWIKI_LISTS), "not-a-resource"))
    for selector in ignore:
        roles.update(dict.fromkeys(with_descendants(tree.document.select(selector)), "excluded"))
    return roles


def _unfilled(inert: set[Element]) -> Iterator[Element]:
    """The elements of templates whose address a script has yet to fill in."""
    for element in inert:
        values = [element.attr(name) or "" for name in _URL_ATTRIBUTES]
        if any(map(_PLACEHOLDER.search, values)) or not element.attr("src", "-"):
            yield element
