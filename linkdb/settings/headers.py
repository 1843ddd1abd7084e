"""Readers of what goes into request headers. No message here ever shows a header's value."""

import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from linkdb import urls
from linkdb.settings import addresses, values

_NAME = re.compile(r"[!#$%&'*+.^_`|~0-9A-Za-z-]+")  # RFC 9110, section 5.6.2
_VALUE = re.compile(r"[\t -~]*")


class Header(NamedTuple):
    name: str
    value: str
    host: str | None = None
    """A site or an origin. None stands for the origins that the user typed."""

    def __repr__(self) -> str:
        return f"Header({self.name!r}, ..., host={self.host!r})"


def headers(value: object, host: str | None = None) -> Iterator[Header]:
    """`Name: value`, a pair, or a table of `Name = value` and of hosts, each with its own headers."""
    if isinstance(value, Header):
        yield _header(*value)
    elif isinstance(value, tuple) and len(value) == 2:
        yield _header(value[0], value[1], host)
    elif isinstance(value, str) and ":" in value:
        name, _, content = value.partition(":")
        yield _header(name.strip(), content, host)
    elif isinstance(value, Mapping):
        for key, content in value.items():
            if not isinstance(content, Mapping | list | tuple):
                yield _header(key, content, host)
            elif host is None:
                for item in values.items(content):
                    yield from headers(item, _host(key))
            else:
                raise ValueError('a host name needs quotes, as in [header."example.com"]')
    else:
        raise ValueError("expected 'Name: value'")


def _header(name: object, value: object, host: str | None) -> Header:
    if not isinstance(name, str) or not _NAME.fullmatch(name):
        raise ValueError("expected 'Name: value', with no space or separator in the name")
    if not isinstance(value, str):
        raise ValueError(f"the value of {name} must be text")
    if not _VALUE.fullmatch(value := value.strip()):
        raise ValueError(f"the value of {name} must be one line of ASCII")
    return Header(name, value, host)


def _host(key: object) -> str:
    typed = values.text(key)
    url = addresses.web_url(typed if "://" in typed else f"https://{typed}")
    if url != urls.origin(url) + "/" or "*" in url:
        raise ValueError(f"{addresses.shown(typed)} is not a host or an origin")
    return urls.origin(url) if "://" in typed else urls.site(url)


def user_agent(value: object) -> str:
    if not _VALUE.fullmatch(agent := values.text(value).strip()):
        raise values.wrong("one line of ASCII", agent)
    return agent


def email(value: object) -> str:
    if not re.fullmatch(r"[!-?A-~]+@[!-?A-~]+", address := values.text(value).strip()):
        raise values.wrong("an address such as web@example.com", address)
    return address
