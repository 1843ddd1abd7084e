"""Options on their way into a TOML file: checked, in TOML's own types, and with no secret left in them."""

import os
import re
import textwrap
from collections.abc import Callable, Mapping, MutableMapping
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError

from linkdb import tokens, urls
from linkdb.errors import LinkdbError
from linkdb.settings import documents
from linkdb.settings.options import OPTIONS

Notify = Callable[[str], None]

_VARIABLE = r"\$\{\w+\}"
# `Bearer ${TOKEN}`, or `id=${ID}; key=${KEY}`: whatever else stands in a header could be the secret.
_ONLY_VARIABLES = re.compile(rf"(?:[A-Za-z]+ +)?(?:(?:[\w-]+=)?{_VARIABLE}[;,: ]*)+")
_CREDENTIALS = re.compile(r"(https?:[/\\]*)([^/\\?#]*)@([^/\\?#:=]*)", re.IGNORECASE)


def spelling(key: str) -> str:
    return key.replace("_", "-")


def saved(key: str, value: Any, where: str, notify: Notify, *, absolute: bool) -> Any:
    """What to write for a value as typed. With `absolute`, its paths hold from any folder."""
    option = OPTIONS[key]
    if isinstance(value, list):
        return list(dict.fromkeys(saved(key, item, where, notify, absolute=absolute) for item in value))
    if isinstance(value, str) and documents.has_reference(value):
        # The variable may be set only where the file is used, so just the shape around it can be checked.
        if key == "header":
            option.check(value, where)
    elif type(final := option.check(value, where)) in (int, float) and re.fullmatch(r"[\d.]+", value):
        return int(final) if final == int(final) else final
    if not isinstance(value, str):
        return value
    if key == "header":
        return _header(value, notify)
    if option.urls:
        # A URL parser drops tabs and newlines, so they must not hide a password here.
        value = _CREDENTIALS.sub(lambda found: _credentials(found, notify), re.sub(r"[\t\r\n]", "", value))
        value = _without_tokens(value, notify)
    if absolute and option.locate and not value.startswith("${"):
        return option.locate(os.getcwd(), value)
    return value


def _header(line: str, notify: Notify) -> str:
    name, _, value = (part.strip() for part in line.partition(":"))
    if not value or _ONLY_VARIABLES.fullmatch(value):
        return line
    return f"{name}: {_variable(name, f'the value of {name}', notify)}"


def _credentials(found: re.Match[str], notify: Notify) -> str:
    scheme, userinfo, host = found.groups()
    user, colon, secret = userinfo.partition(":")
    # A user name that stands alone is a token.
    kept, secret = (user + colon, secret) if secret else ("", user)
    if re.fullmatch(_VARIABLE, secret):
        return found[0]
    return f"{scheme}{kept}{_variable(f'password_{host}', f'the password for {host}', notify)}@{host}"


def _without_tokens(url: str, notify: Notify) -> str:
    for token in reversed(list(tokens.find(url))):
        if not documents.has_reference(token.value):
            name = re.findall(r"\w+", url[: token.start])[-1]
            host = urls.site(urls.normalise(url if "://" in url else f"https://{url}") or "")
            variable = _variable(f"{name}_{host}", f"the {name} for {host}", notify)
            url = url[: token.start] + variable + url[token.start + len(token.value) :]
    return url


def _variable(name: str, what: str, notify: Notify) -> str:
    variable = "LINKDB_" + re.sub(r"[^A-Z0-9]+", "_", name.upper())
    notify(f"{what} was not saved; set it in the environment variable {variable}")
    return f"${{{variable}}}"


def parse(path: os.PathLike[str]) -> tomlkit.TOMLDocument:
    """A file with its comments and layout, for editing."""
    try:
        return tomlkit.parse(documents.read_text(os.fspath(path)))
    except TOMLKitError as error:
        raise LinkdbError(f"{path} is not valid TOML: {error}") from None


def name_in(document: MutableMapping[str, Any], key: str) -> str:
    """The spelling of a key that a file has, or else should get."""
    return next((name for name in document if name.replace("-", "_") == key), spelling(key))


def template(chosen: Mapping[str, Any]) -> str:
    """A settings file with the chosen options, and each other one as a comment that shows its default."""
    lines = [
        "# Settings for linkdb. Options on the command line win over these.",
        "# ${LINKDB_NAME} in a value is read from the environment: keep secrets there.",
        "# Other variables, and options that run code, need --config linkdb.toml.",
        "",
        *(f"{spelling(key)} = {_toml(value)}" for key, value in chosen.items()),
    ]
    group = None
    for key, option in OPTIONS.items():
        if key in chosen:
            continue
        if option.group != group:
            group = option.group
            lines += ["", f"## {group}"]
        metavar = option.metavar.strip("'")
        sample = (
            option.written if option.written not in (None, ()) else [metavar] if option.is_list else metavar
        )
        form = f" ({metavar})" if "|" in metavar and isinstance(option.written, str) else ""
        about = textwrap.fill(option.help + form, 80, initial_indent="# ", subsequent_indent="# ")
        lines += ["", about, "# " + tomlkit.dumps({spelling(key): sample}).strip()]
    return "\n".join(lines) + "\n"


def _toml(value: Any) -> str:
    if isinstance(value, list):
        items = [_toml(item) for item in value]
        return (
            f"[{items[0]}]"
            if len(items) == 1
            else "".join(["[\n", *(f"    {item},\n" for item in items), "]"])
        )
    if isinstance(value, str) and "\\" in value and "'" not in value and value.isprintable():
        return f"'{value}'"  # A regular expression is easier to read with no escapes.
    return str(tomlkit.item(value).as_string())
