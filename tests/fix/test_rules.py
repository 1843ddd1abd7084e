"""Redirect rules, in the servers that they are written for."""

import csv
import http.client
import io
import shutil
import socket
import subprocess
import time
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import pytest

import linkdb
from linkdb.errors import LinkdbError
from linkdb.fix.rules import Rule, write_rules

SITE = "https://acme.example"
MOVES = {
    "/tea.html": "/drinks/green.html",
    "/guide/": "/docs/guide/",
    "/a%20b%22;%7D%0A.html": "/c%20d%22.html",
    "/$host/*/:name/(x)+%5C": "/$uri/$1/%251/*/:splat",
    "/caf%C3%A9": "/th%C3%A9",
    "/index.php?id=3&x=%2F": "/about",
}
RULES = [
    *(Rule(SITE + old, SITE + new, sure=True) for old, new in MOVES.items()),
    Rule(SITE + "/te%61.html", SITE + "/twice", sure=True),
    Rule(SITE + "/doubt", SITE + "/perhaps"),
    Rule(SITE + "/sale%0Areturn", None),
]
APACHE_MODULES = Path("/usr/lib/apache2/modules")


@contextmanager
def running(command, config):
    """Yields a function from a path to the Location that the server answers with."""
    with socket.create_server(("127.0.0.1", 0)) as spare:
        port = spare.getsockname()[1]
    Path("server.conf").write_text(config.replace("PORT", str(port)))

    def location(path):
        with closing(http.client.HTTPConnection("127.0.0.1", port)) as connection:
            connection.request("GET", path)
            found = connection.getresponse().getheader("location")
        return found and found.removeprefix(f"http://127.0.0.1:{port}").replace("%24", "$")

    with subprocess.Popen([*command, Path("server.conf").absolute()]) as server:
        try:
            while server.poll() is None:
                with suppress(ConnectionError):
                    location("/")
                    break
                time.sleep(0.02)
            yield location
        finally:
            server.terminate()


def check_server(location):
    assert {old: location(old) for old in MOVES} == MOVES
    assert location("/guide") == location("/guide/index.html") == "/docs/guide/"
    assert location("/tea.html?x=1") == "/drinks/green.html?x=1"
    assert [
        path for path in ("/guide/stays", "/teaxhtml", "/doubt", "/index.php?id=4") if location(path)
    ] == []


@pytest.mark.skipif(not shutil.which("nginx"), reason="needs nginx")
def test_nginx_follows_its_rules():
    folders = "".join(f"{kind}_temp_path .;" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
    config = f"""daemon off; master_process off; pid pid; events {{}}
        http {{ access_log off; {folders} server {{ listen 127.0.0.1:PORT;
        {write_rules(RULES, "nginx")}}} }}"""
    with running(["nginx", "-p", Path.cwd(), "-e", "log", "-c"], config) as location:
        check_server(location)


@pytest.mark.skipif(not (shutil.which("apache2") and APACHE_MODULES.is_dir()), reason="needs Apache")
def test_apache_follows_its_rules():
    lines = ["Listen 127.0.0.1:PORT", "ServerName localhost", "PidFile pid", "ErrorLog log", "DocumentRoot ."]
    lines += [
        f"LoadModule {name}_module {APACHE_MODULES}/mod_{name}.so"
        for name in ("mpm_prefork", "authz_core", "alias", "rewrite")
    ]
    config = "\n".join([*lines, write_rules(RULES, "apache")])
    with running(["apache2", "-X", "-d", Path.cwd(), "-f"], config) as location:
        check_server(location)


def test_netlify_gets_no_splat_or_placeholder():
    lines = write_rules(RULES, "netlify").splitlines()
    assert lines[0] == "/tea.html /drinks/green.html 301"
    assert lines[3] == "/$host/%2A/%3Aname/(x)+%5C /$uri/$1/%251/%2A/%3Asplat 301"
    assert lines[5] == "/index.php id=3 x=%2F /about 301"
    assert lines[6:] == [
        "# /doubt may have moved; check this rule before you use it:",
        "# /doubt /perhaps 301",
        "# /sale%0Areturn has no successor",
    ]


def test_csv_names_a_destination_only_when_it_is_sure():
    rows = list(csv.reader(io.StringIO(write_rules(RULES, "csv"))))
    assert rows[1] == [SITE + "/tea.html", SITE + "/drinks/green.html", "301", ""]
    assert rows[-2] == [SITE + "/doubt", "", "", f"may have moved to {SITE}/perhaps"]
    assert rows[-1] == [SITE + "/sale%0Areturn", "", "", "no successor"]


def test_an_unknown_format_is_refused():
    with pytest.raises(LinkdbError, match="netlify, nginx, apache, csv"):
        write_rules(RULES, "iis")


def test_a_document_that_vanished_has_no_successor_but_a_script_is_left_out():
    Path("dist").mkdir()
    Path("dist/index.html").write_text("<a href=a.pdf>A</a> <a href=b.pdf>B</a> <script src=app.js></script>")
    for name in ("a.pdf", "b.pdf", "app.js"):
        Path("dist", name).write_text(name)
    linkdb.crawl("dist", db="old.db").close()
    Path("dist/a.pdf").unlink()
    Path("dist/app.js").unlink()
    with linkdb.crawl("dist", baseline="old.db") as crawl:
        assert crawl.redirect_rules("nginx") == "# /a.pdf has no successor\n"
