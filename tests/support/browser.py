"""Headless Chromium, for tests of pages. Import the fixture: `from tests.support.browser import browser`."""

import shutil

import pytest

_OFFLINE = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


@pytest.fixture(scope="module")
def browser():
    """A playwright Browser. It lasts for one module, since playwright keeps an asyncio loop running."""
    playwright = pytest.importorskip("playwright.sync_api")
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    if program is None:
        pytest.skip("there is no chromium on PATH")
    with playwright.sync_playwright() as driver:
        chromium = driver.chromium.launch(executable_path=program, args=_OFFLINE)
        yield chromium
        chromium.close()
