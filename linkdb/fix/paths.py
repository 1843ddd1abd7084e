"""The parts of a URL's path that stay the same when a file becomes a page, or a link is a little off."""

import re
from urllib.parse import quote, unquote

SOURCE_EXTENSIONS = (".md", ".markdown", ".mdx", ".rst", ".ipynb")
_PAGE_EXTENSIONS = (".html", ".htm", ".xhtml", ".php", *SOURCE_EXTENSIONS)
_INDEX_NAMES = ("index", "_index", "readme")
_DIGITS = re.compile(r"\d+")
_NOT_A_WORD = re.compile(r"[\W_]+")


def without_page_extension(name: str) -> str:
    return name.rpartition(".")[0] if name.lower().endswith(_PAGE_EXTENSIONS) else name


def without_index(url: str) -> str:
    """`guide/` for `guide/index.html`."""
    folder, slash, last = url.rpartition("/")
    return folder + slash if last in ("index.html", "index.htm") else url


def is_page(url: str) -> bool:
    """Whether its end is that of a page's address, or of a page's source."""
    return url.lower().endswith(("/", *_PAGE_EXTENSIONS))


def is_document(path: str) -> bool:
    """Whether it names a file that generators make a page of."""
    return path.lower().endswith(SOURCE_EXTENSIONS)


def stem(path: str) -> str:
    """`guide/setup` for `guide/setup.md`, `guide/setup/` and `guide/setup/index.html`."""
    path = without_page_extension(path)
    folder, _, last = path.rpartition("/")
    return folder if not last or last.lower() in _INDEX_NAMES else path


def name(url: str) -> str:
    """The last segment of the stem, decoded and in lower case."""
    return unquote(stem(url.partition("?")[0]).rpartition("/")[2]).lower()


def as_fragment(anchor: str) -> str:
    return quote(anchor, safe="/?!$&'()*+,:;=@[]|^{}")


def numbers(text: str) -> list[str]:
    return _DIGITS.findall(text)


def words(text: str) -> list[str]:
    return _NOT_A_WORD.sub(" ", text.casefold()).split()


def letters(text: str | None) -> str:
    """Text less its case, spaces and punctuation, which generators change."""
    return _NOT_A_WORD.sub("", (text or "").casefold())
