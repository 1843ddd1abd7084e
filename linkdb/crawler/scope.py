"""Which URLs belong to the site, which are read, and which are never requested."""

import re
from collections.abc import Callable
from functools import lru_cache
from typing import Any

from linkdb import urls
from linkdb.client.actions import is_action
from linkdb.client.credentials import Credentials
from linkdb.crawler.link_faults import fault_in, is_loopback
from linkdb.crawler.session_ids import without_session_ids
from linkdb.patterns import matcher
from linkdb.settings.options import Settings
from linkdb.transport.local import LocalSite

_FILE_NAME = re.compile(r"\.[A-Za-z][A-Za-z0-9]{1,4}$")


def section_of(url: str, landing: str | None = None) -> str:
    """The path that a target covers, with a slash at its end: `/docs/` for `/docs`, `/a/` for `/a/b.html`.

    A name with a dot is a folder after all if the target leads into it, as `/three.js` may.
    """
    path = urls.path(url)
    is_file = _FILE_NAME.search(path) and not (landing and urls.path(landing).startswith(path + "/"))
    return path.rpartition("/")[0] + "/" if path.endswith("/") or is_file else path + "/"


class Scope:
    def __init__(
        self,
        settings: Settings,
        credentials: Credentials,
        local: LocalSite | None,
        in_baseline: Callable[[str], bool] | None = None,
    ) -> None:
        """`in_baseline` is given for --new-external."""
        self._settings = settings
        self.credentials = credentials
        self.local = local
        self._owns = lru_cache(1024)(local.owns) if local else None  # each step of a visit asks
        self._in_baseline = in_baseline
        self._excluded, self.is_allowed = matcher(settings.exclude), matcher(settings.allow)
        self._included = matcher(settings.include) if settings.include else None
        self.is_no_read = matcher(settings.no_read)
        self.targets: list[str] = [local.base_url] if local else []
        self.landings: list[str] = list(self.targets)
        """The page that each target led to."""
        self.sites: dict[str, str] = {}
        """Each host of the site, with the scheme that it was reached by."""
        self._sections: dict[str, tuple[str, ...]] = {}

    def add_target(self, url: str, landing: str) -> None:
        """The host that a target leads to joins the site, under the target's path and its own."""
        self.targets.append(url)
        self.landings.append(landing)
        self.join(landing, section_of(url, landing), section_of(landing))
        self.join(url, section_of(url, landing))

    def join(self, url: str, *sections: str) -> None:
        site = urls.site(url)
        self.sites.setdefault(site, url.partition(":")[0])
        self._sections[site] = tuple(sorted({*self._sections.get(site, ()), *sections}))

    def as_json(self) -> dict[str, Any]:
        local = self.local
        return {
            "targets": self.targets,
            "landings": self.landings,
            "folder": local and local.root,
            "is_source": bool(local and local.is_source),
            "explanation": local.explanation if local else "",
            "sites": [urls.site(local.base_url)] if local else sorted(self.sites),
            "schemes": self.sites,
            "sections": self._sections,
            "credentialed": self.credentials.places,
        }

    def restore(self, saved: dict[str, Any]) -> None:
        self.targets, self.sites = saved["targets"], saved["schemes"]
        self.landings = saved.get("landings", self.targets)
        self._sections = {site: tuple(sections) for site, sections in saved["sections"].items()}

    def stored_form(self, url: str) -> str:
        """A link's URL as the crawl knows it: remapped, with no session id, and with its tokens hidden."""
        settings = self._settings
        if settings.remap and not urls.is_cut(url):
            url = urls.remapped(url, settings.remap)
        if ("?" in url or ";" in url) and self.is_internal(url):
            url = without_session_ids(url, settings.strip_param)
        return urls.cut(self.credentials.hide(url))

    def is_local(self, url: str) -> bool:
        return self._owns is not None and self._owns(url)

    def is_own_host(self, url: str) -> bool:
        """Whether it is on a live host of the site: until the site is known, a typed one."""
        if urls.site(url) in self.sites:
            return True
        is_site_known = self.targets if self._settings.targets else self.sites
        return not is_site_known and self.credentials.is_typed(url)

    def is_internal(self, url: str) -> bool:
        if self.local:
            return self.is_local(self.twin(url) or url)
        return self.is_own_host(url) and url.startswith(urls.WEB)

    def is_in_section(self, url: str) -> bool:
        """Whether a page here is read when a link leads to it. A folder has only start pages."""
        sections = self._sections.get(urls.site(url))
        if sections is None or self._settings.mode == "page" or not url.startswith(urls.WEB):
            return False
        return self._settings.mode == "site" or (urls.path(url) + "/").startswith(sections)

    def is_stray_loopback(self, url: str) -> bool:
        """Whether it is on localhost while the site is not."""
        return url.startswith(urls.WEB) and is_loopback(url) and not any(map(is_loopback, self.targets))

    def home_of(self, host: str) -> str | None:
        """A URL that one of the site's hosts must answer. A list of URLs promises none."""
        return f"{self.sites[host]}://{host}/" if host in self.sites and not self._settings.urls else None

    def front_pages(self, url: str) -> list[str]:
        return [page for page in (*self.targets, *self.landings) if urls.site(page) == urls.site(url)]

    def twin(self, url: str) -> str | None:
        """Under --scheme-squash, the URL that is asked for in this one's place."""
        if not (self._settings.scheme_squash and url.startswith(urls.WEB)):
            return None
        scheme, _, rest = url.partition(":")
        preferred = (
            self.local.base_url.partition(":")[0] if self.local else self.sites.get(urls.site(url), scheme)
        )
        twin = None if preferred == scheme else urls.normalise(f"{preferred}:{rest}")
        return None if twin and self.local and not self.is_local(twin) else twin

    def is_action(self, url: str) -> bool:
        credentials = self.credentials
        if not credentials.places or self.is_local(url) or self.is_allowed(url):
            return False
        return is_action(credentials.reveal(url) or url, credentials.typed_tokens)

    def exclusion(self, url: str) -> str | None:
        """The part of `refusal` that holds even for a target and for robots.txt."""
        if self._excluded(url) and not self.is_allowed(url):
            return "excluded"
        if urls.is_cut(url):
            return "url-too-long"
        return "action" if self.is_action(url) else None

    def refusal(self, url: str) -> str | None:
        """The reason never to request it, if there is one."""
        if not urls.is_valid(url):
            return "invalid-url"
        # A source file's URL is made up, so --scheme and --include cannot be meant for it.
        if self.local and self.local.is_source and self.is_local(url):
            return self.exclusion(url)
        if url.partition(":")[0] not in self._settings.scheme:
            return "excluded" if (fault := fault_in(url)) and self._excluded(url) else fault or "scheme"
        if self._included and not self._included(url) and not self.is_allowed(url):
            return "excluded"
        if reason := self.exclusion(url) or fault_in(url):
            return reason
        if self.is_internal(url):
            return None
        if not self._settings.external:
            return "external"
        return "known-external" if self._in_baseline and self._in_baseline(url) else None
