"""Source files, answered as a site so that the crawler can check their links."""

from linkdb.extract.formats import BASE_URL
from linkdb.transport.sources.inputs import documents_under, files_under
from linkdb.transport.sources.site import STDIN_NAME, open_sources, url_of

__all__ = ["BASE_URL", "STDIN_NAME", "documents_under", "files_under", "open_sources", "url_of"]
