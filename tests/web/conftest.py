from contextlib import contextmanager

import httpx
import pytest

from linkdb.web.server import serving
from tests.support.browser import browser  # noqa: F401


@pytest.fixture(scope="session")
def client_of():
    """Serves crawl files for the length of a block, and gives a client."""

    @contextmanager
    def serve(*files):
        with (
            serving(files, 0) as server,
            httpx.Client(base_url=server.url, trust_env=False, timeout=60) as client,
        ):
            yield client

    return serve


@pytest.fixture
def tab(browser, web):  # noqa: F811
    """A browser tab on the module's `web`."""
    tab = browser.new_page(base_url=str(web.base_url))
    tab.set_default_timeout(15_000)
    yield tab
    tab.close()
