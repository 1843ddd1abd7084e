"""Tells from its address alone whether requesting a URL may change a site for a signed-in user. No I/O."""

import re
from collections.abc import Collection
from urllib.parse import parse_qsl, unquote

from linkdb import tokens, urls


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_DESTRUCTIVE = _words(
    "delete del destroy remove erase purge trash untrash undelete wipe revert rollback revoke unsubscribe"
    " approve unapprove unpublish deactivate unwatch"
    " löschen loeschen entfernen supprimer eliminar borrar excluir verwijderen"
)
"""Verbs that mean an action wherever they stand, even as the name of a parameter."""
_VERBS = _DESTRUCTIVE | _words(
    "accept activate ban cancel clear decline disable disconnect discard dismiss downvote duplicate enable"
    " flush follow impersonate like lock publish regenerate reject reopen resend reset restart restore"
    " subscribe suspend toggle unarchive unassign unban unblock undo unflag unfollow unhide uninstall unlike"
    " unlink unlock unmute unpin unspam unstar upvote vote"
)
"""Verbs that mean an action as the last segment of a path."""
_VERBS_OR_TOPICS = _VERBS | _words(
    "add apply archive assign block bookmark clone close complete confirm copy create deploy drop empty"
    " execute favorite flag hide import insert install join kill leave mark markpatrolled markread merge move"
    " mute pause pay pin promote protect rebuild recover refund reindex rename resolve resume retry run save"
    " send set spam star start stop submit switch sync truncate unprotect update upgrade watch"
)
"""`/docs/install` and `/blog/archive` are pages. These count only in an action parameter or after an id."""

_ACTION_PARAMETERS = _words("action action2 act do op operation cmd command task mode method func sa a")
_SEARCH_PARAMETERS = _words("q s query search term keywords")

_VENDOR_ACTIONS = re.compile(
    "|".join(
        [
            r"[?&]do=(?:edit|draft|draftdel)(?:&|$)",  # DokuWiki locks a page when its editor is opened
            r"/post\.php\?(?:.*&)?action=edit(?:&|$)",  # so does WordPress
            # Opening one of these screens saves a draft or a setting.
            r"/wp-admin/(?:post-new|customize|\w+-editor|upgrade|options-permalink|widgets|nav-menus)\.php",
            r"[?&](?:add[-_]to[-_](?:cart|wishlist)|remove_item)=",  # WooCommerce
            r"\.php(?:/[^?]*)?\?(?:.*&)?hash=(?:[0-9a-f]{8}|hidden)(?:&|$)|[?&]mark_time=",  # phpBB
            r"/form_key/",  # Magento
            r"[?&]_method=(?i:post|put|patch|delete)(?:&|$)",  # Rails, Laravel and Symfony
            r"/(?:mark[-_]?(?:all[-_]?)?(?:as[-_]?)?(?:un)?read|add[-_]to[-_]cart|cart/add)/?(?:\?|$)",
        ]
    )
)
_SIGN_OUT = re.compile(
    r"(?:(?<![a-z])|user|do)"
    r"(?:(?:log|sign)[-_]?(?:out|off)|abmelden|ausloggen|d[eé]connexion|cerrar[-_]?sesi[oó]n|uitloggen)"
    r"(?![a-z])",
    re.IGNORECASE,
)
_SCRIPT = re.compile(r"\.(?:php|aspx?|ashx|jspa?|do|action|cgi|pl|cfm|json)$", re.IGNORECASE)
_ID = re.compile(r"(?!(?:19|20)[0-9]{2}$)[0-9]+|[0-9a-f]{24,}|[0-9a-f]{8}-[0-9a-f-]{27}")
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_JOINED_VERB = re.compile(r"(?:do)?(?:delete|remove|(?:un)?(?:trash|spam|approve)|purge|revert)(?!d$|ed$|s$)")
"""As in WordPress's `deletecomment` and Confluence's `removepage`."""


def is_action(url: str, own_tokens: Collection[str] = ()) -> bool:
    """`own_tokens` are the values typed in a target, which a site may repeat in its ordinary links."""
    path, _, query = url[len(urls.origin(url)) :].partition("?")
    segments = [unquote(segment.partition(";")[0]) for segment in path.split("/") if segment]
    return (
        any(token.purpose == "anti-forgery" and token.value not in own_tokens for token in tokens.find(url))
        or _path_acts(segments)
        or any(_parameter_acts(*pair) for pair in parse_qsl(query.replace(";", "&"), keep_blank_values=True))
        or _VENDOR_ACTIONS.search(url) is not None
    )


def _path_acts(segments: list[str]) -> bool:
    if any(map(_signs_out, segments)):
        return True
    before, last = ["", "", *segments][-2:]
    if _ID.fullmatch(last):  # /posts/delete/7
        return before.lower() in _VERBS
    name, is_script = _SCRIPT.subn("", last)
    if name.lower() in _VERBS:
        return True
    if "." in name:  # a static file, such as delete.html in a manual
        return False
    words = _split(name)
    if _ID.fullmatch(before) and name.lower() in _VERBS_OR_TOPICS:  # /posts/7/archive
        return True
    if is_script:  # delete_user.php, DeleteIssue.jspa
        return not _VERBS.isdisjoint(words) or _JOINED_VERB.match(name.lower()) is not None
    # /posts/7/toggle_star and /posts/delete_all, but not the title of an article
    return len(words) == 2 and words[0] in _VERBS and (words[1] == "all" or _ID.fullmatch(before) is not None)


def _parameter_acts(name: str, value: str) -> bool:
    name = name.lower()
    if name in _DESTRUCTIVE or _signs_out(name):
        return True
    if name in _ACTION_PARAMETERS or name.endswith(("_action", "[action]")):
        if not _VERBS_OR_TOPICS.isdisjoint(_split(value)) or _JOINED_VERB.match(value.lower()):
            return True
    elif name in ("r", "route"):  # Yii and OpenCart carry the path in a parameter
        return _path_acts(value.split("/"))
    return name not in _SEARCH_PARAMETERS and _signs_out(value)


def _signs_out(text: str) -> bool:
    """A longer title with hyphens, such as `how-to-sign-out`, is an article."""
    rest, found = _SIGN_OUT.subn("", text)
    return found > 0 and rest.count("-") < 2


def _split(name: str) -> list[str]:
    return [word.lower() for word in _WORD.findall(name)]
