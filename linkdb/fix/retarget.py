"""How a link must be written to reach another URL, in a page itself or in a generator's source file."""

from urllib.parse import unquote

from linkdb import urls
from linkdb.fix import paths, rewrite
from linkdb.fix.source_files import SourceFiles, segments
from linkdb.fix.written import Written
from linkdb.store.repairs import PageLink
from linkdb.transport.files import encode


def in_page(link: PageLink, written: Written, target: str, base: str | None = None) -> str:
    """`base` is the address in the page's `<base>`, if that is known."""
    start = (base and urls.resolve(link.page, base)) or link.page
    path = rewrite.new_path(written.href, link.url, target, rewrite.split(start)[0])
    return rewrite.new_href(written.href, link.url, target, path)


def in_source(link: PageLink, written: Written, target: str, sources: SourceFiles) -> tuple[str, bool] | None:
    """The new address, and whether the generator is sure to read it as meant. None if there is no way.

    An author names a source file, which the generator turns into a URL, or else writes the URL.
    """
    old_path, address = rewrite.split(written.href)[0], rewrite.split(target)[0]
    as_url = in_page(link, written, target)
    if address == rewrite.split(link.url)[0] or rewrite.is_absolute(old_path):
        return as_url, True
    file = sources.from_name(link.source_file or ".")
    names_files = _names_files(file, sources)
    if written.is_page_name or paths.is_document(old_path) or (names_files and not old_path):
        meant, sure = sources.source_of(paths.without_index(address)), True
        if meant is None:
            return None
        if written.is_page_name and not paths.is_document(old_path):
            meant = paths.without_page_extension(meant)
    else:
        meant, sure = _copied_from(address, sources), names_files
        if meant is None or old_path.startswith("/") or urls.site(address) != urls.site(link.page):
            return as_url, True
    path = encode("/" + meant)
    if old_path.startswith("/"):
        # The generator's root may lie deeper than the folder that --source names.
        sure = sources.segments_of(address)[-len(segments(path)) :] == segments(path)
    else:
        path = rewrite.relative(path, encode("/" + file), like=old_path)
    if unquote(path) == unquote(old_path) and not written.is_page_name:
        return as_url, False  # The file is named rightly, so this generator does not turn names into URLs.
    href = rewrite.new_href(written.href, link.url, target, path)
    return href, sure or href == as_url


def _names_files(file: str, sources: SourceFiles) -> bool:
    """Whether this file links to others by their source paths, so that its generator translates those."""
    return any(
        paths.is_document(rewrite.split(one.href)[0])
        and not (one.is_page_name or rewrite.is_absolute(one.href))
        for one in sources.written_in(file)
    )


def _copied_from(url: str, sources: SourceFiles) -> str | None:
    """The file among the sources, such as an image, that the site has at the same path."""
    if paths.is_page(url):
        return None
    names = unquote(urls.path(url)).split("/")[1:]
    files = ("/".join(names[at:]) for at in range(len(names)))
    return next((file for file in files if file in sources.files), None)
