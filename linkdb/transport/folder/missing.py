"""Says why an address leads to no file, where a near miss shows the cause."""

import os
import unicodedata
from functools import lru_cache

from linkdb.transport.files import decode, encode, printable
from linkdb.transport.folder.hosts import ANY_SPELLING, Locator
from linkdb.transport.folder.tree import INDEX_FILES, Folder

FOLDERS_KEPT = 256


class NearMisses:
    def __init__(self, folder: Folder) -> None:
        self._folder = folder
        self._any_spelling = Locator(folder, ANY_SPELLING)
        self._true_names = lru_cache(FOLDERS_KEPT)(self._list_true_names)

    def explain(self, address: str) -> str | None:
        """For an address at which the chosen host serves nothing. Raises PermissionError."""
        cause = self._other_ending(address) or self._dangling_link(address) or self._other_case(address)
        if cause is None and (listing := self._folder.listing(address.removesuffix("/"))):
            cause = f"the folder {listing.path or '.'} has no index.html"
        return cause and printable(cause)

    def _other_ending(self, address: str) -> str | None:
        found = self._any_spelling.find(address)
        if found is None:
            return None
        path = found.file.path
        if address.endswith("/"):
            return f"the file is {path}, which is not served with a slash at the end"
        return f"the file is {path}: add {os.path.splitext(path)[1]}, or see --hosting and --clean-urls"

    def _dangling_link(self, address: str) -> str | None:
        above = ""
        for segment in address.split("/"):
            listing, name = self._folder.listing(above[:-1]), decode(segment)
            if listing is None:
                break
            for link in (name, name + ".html") if name else INDEX_FILES:
                if link in listing.dangling:
                    path = listing.path + link
                    return f"{path} is a dangling symbolic link to {os.readlink(path)}"
            above += segment + "/"
        return None

    def _other_case(self, address: str) -> str | None:
        corrected = ""
        for segment in address.split("/"):
            name = decode(segment)
            corrected += encode(self._true_names(corrected[:-1]).get(_composed(name).lower(), name)) + "/"
        found = self._any_spelling.find(corrected[:-1])
        if found is None:
            return None
        is_same_case = _composed(decode(address)) == _composed(decode(corrected[:-1]))
        difference = "how its accents are encoded" if is_same_case else "letter case"
        return f"the file is {found.file.path}, which differs in {difference}"

    def _list_true_names(self, address: str) -> dict[str, str]:
        """Each name in a folder, with and without `.html`, by its form in lower case."""
        listing = self._folder.listing(address)
        names = [*listing.files, *listing.folders] if listing else []
        stems = [name.removesuffix(".html") for name in names]
        return {_composed(name).lower(): name for name in (*stems, *names)}


def _composed(name: str) -> str:
    return unicodedata.normalize("NFC", name)
