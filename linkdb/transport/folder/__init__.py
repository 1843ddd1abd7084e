"""A built folder, answered as its host will serve it."""

from linkdb.settings.options import Settings
from linkdb.transport.folder.base_url import find_base_url
from linkdb.transport.folder.choice import choose_hosting
from linkdb.transport.folder.sample import sample_pages
from linkdb.transport.folder.site import FolderSite
from linkdb.transport.folder.tree import Folder
from linkdb.transport.local import LocalSite

__all__ = ["open_folder"]


def open_folder(root: str, settings: Settings) -> LocalSite:
    """Work out the folder's base URL and host. Raises LinkdbError if it or a host's file cannot be read."""
    folder = Folder(root)
    sample = sample_pages(folder)
    base = find_base_url(folder, sample, settings.base_url)
    return FolderSite(root, folder, base, choose_hosting(folder, sample, base.url, settings))
