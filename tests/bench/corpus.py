"""The real sites: Debian's documentation packages, downloaded and unpacked on first use."""

import shutil
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

from tests.bench.measure import require


@dataclass(frozen=True)
class Site:
    """A tool that has done the work has seen at least `pages` pages and, as lychee counts, `links` links."""

    package: str
    path: str
    pages: int
    links: int
    parent: str = "usr/share/doc"

    def unpack(self, cache: Path) -> Path:
        """The site's folder in the cache."""
        inside = Path(self.parent, self.path)
        folder = cache / "root" / inside
        if not folder.is_dir():
            folder.parent.mkdir(parents=True, exist_ok=True)
            # An interrupted unpacking must not pass for a whole site the next time.
            with tempfile.TemporaryDirectory(dir=cache) as unpacked:
                subprocess.run(["dpkg-deb", "--extract", self._download(cache), unpacked], check=True)
                (unpacked / inside).rename(folder)
        return folder

    def _download(self, cache: Path) -> Path:
        pattern = f"{self.package}_*.deb"
        if not any(cache.glob(pattern)):
            require(shutil.which("apt-get"), f"no apt-get here: put Debian 12's {pattern} into {cache}")
            done = subprocess.run(
                ["apt-get", "download", self.package], cwd=cache, capture_output=True, text=True
            )
            require(done.returncode == 0, f"cannot download {self.package}: {done.stderr.strip()}")
        return max(cache.glob(pattern))


PYTHON = Site("python3.11-doc", "python3.11/html", pages=500, links=150_000)
POSTGRES = Site("postgresql-doc-15", "postgresql-doc-15/html", pages=1_100, links=20_000)
DJANGO = Site("python-django-doc", "python-django-doc/html", pages=650, links=50_000)
BOOST = Site("libboost1.74-doc", "libboost1.74-doc/doc/html", pages=3_000, links=50_000)
JDK = Site("openjdk-17-doc", "openjdk-17-jre-headless/api", pages=10_000, links=600_000)
RUST = Site("rust-doc", "rust-doc/html", pages=20_000, links=1_500_000)
MARKDOWN = Site("rust-web-src", "src", pages=3_000, links=10_000, parent="usr")

SMALL = (PYTHON, DJANGO, POSTGRES, BOOST)
LARGE = (JDK, RUST)
