"""Built folders, asked directly, with no crawl."""

import os
from pathlib import Path

import trio

from linkdb import urls
from linkdb.settings.options import make_settings
from linkdb.transport.base import FetchError, Request
from linkdb.transport.folder import open_folder

SITE = "https://site.test/"


def write(*empty, **contents):
    """Files that hold their own path, and files with the given contents."""
    for name, content in ({name: name for name in empty} | contents).items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_bytes(os.fsencode(content))


def build(*names, files=None, root="dist", **options):
    """Writes a folder and opens it. Names are from the folder, so `../vercel.json` lies beside it."""
    write(*(f"{root}/{name}" for name in names), **{f"{root}/{k}": v for k, v in (files or {}).items()})
    return open_folder(root, make_settings({"base_url": SITE} | options))


def respond(site, href):
    return trio.run(site.fetch, Request(urls.resolve(site.base_url, href)))


def answer(site, href):
    """The file that is served, `301 /where`, an error's status, a reason code, or `external`."""
    if not site.owns(urls.resolve(site.base_url, href)):
        return "external"
    try:
        response = respond(site, href)
    except FetchError as error:
        return error.reason
    if location := response.header("location"):
        return f"{response.status} {location.removeprefix(urls.origin(site.base_url))}"
    return response.file.removeprefix("dist/") if response.status == 200 else str(response.status)


def addresses(site):
    return [url.removeprefix(site.base_url) for url in site.pages()]


def destinations(site):
    return {f"{each.file}:{link.line}": link.href for each in site.link_lists() for link in each.links}
