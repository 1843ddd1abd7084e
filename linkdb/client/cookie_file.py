"""Reads the cookies.txt that curl, wget and browser extensions write.

`http.cookiejar` refuses a file with no header line, and puts a faulty line, secret included, in its message.
"""

import re
from math import inf
from pathlib import Path

from linkdb.client.cookies import Jar
from linkdb.errors import LinkdbError
from linkdb.settings.documents import read_text

_LINE = re.compile(
    r"\.?(?P<domain>[^\t ]+)\t(?P<subdomains>TRUE|FALSE)\t(?P<path>[^\t]*)\t(?P<secure>TRUE|FALSE)"
    r"\t(?P<expires>-?[0-9]+(?:\.[0-9]*)?|)\t(?P<name>[^\0-\x1f\x7f]*)(?:\t(?P<value>[^\0-\x1f\x7f]*))?\t*",
    re.IGNORECASE,
)
_PORT = re.compile(r":[0-9]+$")


def read_cookie_file(path: str | Path) -> Jar:
    """The file's cookies for all hosts, less those that have expired. Raises LinkdbError."""
    jar = Jar()
    for number, line in enumerate(read_text(path).split("\n"), 1):
        line = line.strip(" ").removeprefix("#HttpOnly_")
        if not line.strip() or line.startswith("#"):
            continue
        fields = _LINE.fullmatch(line)
        if fields is None:
            raise LinkdbError(
                f"{path}, line {number}: this is not a cookie in the Netscape cookies.txt format, which has"
                " seven fields with tabs between them"
            )
        expires = float(fields["expires"] or 0)
        jar.add(
            fields["name"],
            fields["value"] or "",
            domain=_PORT.sub("", fields["domain"].lower()),  # wget writes the port
            path=fields["path"] or "/",
            host_only=fields["subdomains"].upper() == "FALSE",
            secure=fields["secure"].upper() == "TRUE",
            expires=expires if expires > 0 else inf,  # a cookie that lasts for the browser's session
        )
    if not jar:
        raise LinkdbError(f"{path} holds no cookies, or all have expired: sign in and export them again")
    return jar
