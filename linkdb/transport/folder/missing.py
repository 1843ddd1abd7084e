"""Says why an address leads to no file, where a near miss shows the cause."""

import os
import unicodedata
from collections.abc import Iterable

from linkdb.transport.folder.files import INDEX_FILES, Folder, decode, encode, printable
from linkdb.transport.folder.hosts import ANY_SPELLING, Locator


def explain_missing(folder: Folder, address: str) -> str | None:
    """For an address at which the chosen host serves nothing. Raises PermissionError."""
    any_host = Locator(folder, ANY_SPELLING)
    if found := any_host.find(address):
        path = printable(found.file.path)
        if address.endswith("/"):
            return f"the file is {path}, which is not served with a slash at the end"
        return f"the file is {path}: add {os.path.splitext(path)[1]}, or see --hosting and --clean-urls"
    corrected = ""
    for segment in address.split("/"):
        listing, name = folder.listing(corrected[:-1]), decode(segment)
        if listing is None:
            break
        for link in (name, name + ".html") if name else INDEX_FILES:
            if link in listing.dangling:
                path = listing.path + link
                return printable(f"{path} is a dangling symbolic link to {os.readlink(path)}")
        if name not in listing.files and name not in listing.folders:
            name = _alike(name, [*listing.files, *listing.folders]) or name
        corrected += encode(name) + "/"
    else:
        if found := any_host.find(corrected[:-1]):
            same_case = _composed(decode(address)) == _composed(decode(corrected[:-1]))
            difference = "how its accents are encoded" if same_case else "letter case"
            return f"the file is {printable(found.file.path)}, which differs in {difference}"
    if listing := folder.listing(address.removesuffix("/")):
        return f"the folder {printable(listing.path) or '.'} has no index.html"
    return None


def _composed(name: str) -> str:
    return unicodedata.normalize("NFC", name)


def _alike(name: str, names: Iterable[str]) -> str | None:
    """The name as the listing spells it, with or without `.html`."""
    wanted = _composed(name).lower()
    for other in names:
        folded = _composed(other).lower()
        if folded == wanted:
            return other
        if folded == wanted + ".html":
            return other.removesuffix(".html")
    return None
