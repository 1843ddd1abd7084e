"""Serves one folder with nginx on loopback, over HTTP and HTTPS, and counts what it answers."""

import http.client
import os
import shutil
import socket
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

import trustme

from tests.bench.measure import BenchError, require

CONFIG = """
daemon off;
{user}
pid nginx.pid;
worker_processes auto;
worker_rlimit_nofile 8192;
events {{ worker_connections 4096; }}
http {{
    types {{ text/html html; text/css css; text/javascript js; image/svg+xml svg; image/png png; }}
    default_type application/octet-stream;
    client_body_temp_path temp; proxy_temp_path temp; fastcgi_temp_path temp;
    uwsgi_temp_path temp; scgi_temp_path temp;
    log_format sizes $bytes_sent;
    access_log {log};
    log_not_found off;
    sendfile on;
    keepalive_requests 10000000;
    server {{
        listen 127.0.0.1:{http} backlog=4096;
        listen 127.0.0.1:{https} backlog=4096 ssl;
        ssl_protocols TLSv1.2 TLSv1.3;
        ssl_certificate server.pem;
        ssl_certificate_key server.pem;
        root "{root}";
        # Only linkdb obeys robots.txt by default, which would leave it less to do than its peers.
        location = /robots.txt {{ return 404; }}
        location = /.status {{ stub_status; access_log off; }}
    }}
}}
"""


@dataclass(frozen=True)
class Nginx:
    home: Path
    ports: dict[str, int]

    @property
    def ca_file(self) -> Path:
        return self.home / "ca.pem"

    def url(self, scheme: str) -> str:
        return f"{scheme}://127.0.0.1:{self.ports[scheme]}/"

    def requests(self) -> int:
        """How many requests it has had so far."""
        with closing(http.client.HTTPConnection("127.0.0.1", self.ports["http"], timeout=10)) as connection:
            connection.request("GET", "/.status")
            return int(connection.getresponse().read().splitlines()[2].split()[2])

    def bytes_sent(self) -> int:
        """Headers and bodies so far. It needs `count_bytes`."""
        return sum(map(int, (self.home / "sizes.log").read_bytes().split()))


@contextmanager
def serve_folder(root: Path, *, count_bytes: bool = False, port: int | None = None) -> Iterator[Nginx]:
    """HTTP is on `port` and HTTPS on the next; without one, both are on free ports."""
    program = shutil.which("nginx") or shutil.which("nginx", path="/usr/sbin")
    if program is None:
        raise BenchError("nginx is not installed")
    plain, secure = (port, port + 1) if port else _free_ports(2)
    with tempfile.TemporaryDirectory(prefix="linkdb-nginx-") as home:
        nginx = Nginx(Path(home), {"http": plain, "https": secure})
        authority = trustme.CA()
        authority.cert_pem.write_to_path(nginx.ca_file)
        authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(f"{home}/server.pem")
        config = CONFIG.format(
            # Started by root, the workers would become nobody, who cannot read root's cache.
            user="user root;" if os.geteuid() == 0 else "",
            log="sizes.log sizes" if count_bytes else "off",
            root=root,
            **nginx.ports,
        )
        (nginx.home / "nginx.conf").write_text(config)
        with subprocess.Popen([program, "-p", home, "-c", "nginx.conf", "-e", "stderr"]) as process:
            try:
                # nginx writes this file once its ports are open.
                while not (nginx.home / "nginx.pid").exists():
                    require(process.poll() is None, "nginx did not start")
                    time.sleep(0.02)
                yield nginx
            finally:
                process.terminate()


def _free_ports(count: int) -> list[int]:
    with ExitStack() as stack:
        sockets = [stack.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(count)]
        return [each.getsockname()[1] for each in sockets]
