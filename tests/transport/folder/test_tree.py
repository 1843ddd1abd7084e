import errno
import os
import tempfile
from pathlib import Path

import pytest
import trio
from hypothesis import example, given
from hypothesis import strategies as st

from linkdb import urls
from linkdb.errors import LinkdbError
from linkdb.transport import files
from linkdb.transport.files import PIECE_SIZE
from tests.support.fetching import failure, get, opened
from tests.support.folders import addresses, build, respond, write

BASE = "https://site.test/docs/"


def reopen(root="dist", **options):
    """Listings are kept, so files that a test adds need a new look."""
    return build(root=root, base_url=BASE, **options)


@pytest.fixture
def site():
    names = "index.html a.html grü.html logo.PNG guide/index.html old/index.htm empty/x.txt 50%.html"
    write("secret.html", *(f"dist/{name}" for name in names.split()))
    return reopen()


@pytest.mark.parametrize(
    ("address", "file"),
    [
        ("", "index.html"),
        ("a.html?v=2/3", "a.html"),
        ("%61.html", "a.html"),
        ("gr%C3%BC.html", "grü.html"),
        ("50%.html", "50%.html"),
        ("guide/", "guide/index.html"),
        ("guide//index.html", "guide/index.html"),
        ("old/", "old/index.htm"),
    ],
)
async def test_an_address_leads_to_its_file(site, address, file):
    response = await get(site, BASE + address)
    assert (response.status, response.file, response.body.decode()) == (200, f"dist/{file}", f"dist/{file}")
    assert response.headers == {"content-type": ["text/html"], "content-length": [str(len(response.body))]}


NOT_THERE = """
    A.html Guide/ logo.png a a.html/ a.html/x empty empty/ guide%2Findex.html a.html%00 ../secret.html
    ..%2Fsecret.html %2E%2E/secret.html ..%5Csecret.html ./a.html %FF
"""


@pytest.mark.parametrize("address", [*NOT_THERE.split(), "x" * 300, "x/" * 2000])
async def test_what_a_static_host_would_not_find_is_404(site, address):
    assert (await get(site, BASE + address)).status == 404


@pytest.mark.parametrize("url", [BASE + "guide", BASE.removesuffix("/")])
async def test_a_folder_gets_its_slash_and_keeps_its_query(site, url):
    response = await get(site, url + "?a=b")
    assert (response.status, response.header("location")) == (301, url + "/?a=b")


async def test_clean_urls_leave_out_the_extension(site):
    write("dist/empty.html", "dist/empty/.html")
    clean = reopen(clean_urls=True)
    files = [(await get(clean, BASE + address)).file for address in ("a", "a.html", "empty", "a/", "empty/")]
    assert files == ["dist/a.html", "dist/a.html", "dist/empty.html", None, None]


@pytest.mark.parametrize(
    ("root", "file"), [("dist/", "dist/a.html"), ("./dist", "dist/a.html"), (".", "a.html")]
)
async def test_a_file_is_named_as_the_user_would_type_it(root, file):
    write(file)
    assert (await get(reopen(root), BASE + "a.html")).file == file


async def test_types_come_from_the_extension_in_any_case(site):
    write("dist/html")
    kinds = [
        (await get(reopen(), BASE + name, "HEAD")).header("content-type") for name in ("logo.PNG", "html")
    ]
    assert kinds == ["image/png", "application/octet-stream"]


async def test_a_large_file_is_read_in_pieces(site):
    Path("dist/big.html").write_bytes(bytes(PIECE_SIZE + 5))
    async with opened(reopen(), BASE + "big.html") as response:
        assert [len(await response.read()) for _ in range(3)] == [PIECE_SIZE, 5, 0]


async def test_links_that_lead_nowhere_and_pipes_are_404(site):
    os.symlink("gone", "dist/dangling.html")
    os.symlink("knot.html", "dist/knot.html")
    os.mkfifo("dist/pipe.html")
    for name in ("dangling.html", "knot.html", "pipe.html"):
        assert (await get(reopen(), BASE + name)).status == 404
        assert name not in addresses(reopen())


async def test_a_link_inside_the_folder_is_served(site):
    os.symlink("guide", "dist/latest")
    os.symlink("a.html", "dist/b.html")
    assert (await get(reopen(), BASE + "latest/")).body == b"dist/guide/index.html"
    assert (await get(reopen(), BASE + "b.html")).body == b"dist/a.html"
    assert {"latest/", "guide/", "b.html"} < set(addresses(reopen()))


async def test_a_link_out_of_the_folder_is_served(site):
    write("dist2/page.html")
    os.symlink("../dist2", "dist/lib")
    os.symlink("../dist2/page.html", "dist/out.html")
    for address in ("out.html", "lib/page.html"):
        assert (await get(reopen(), BASE + address)).body == b"dist2/page.html"
        assert address in addresses(reopen())


async def test_a_file_from_outside_is_not_read_under_the_name_of_another_type(site):
    write("key")
    for name in ("key.html", "key.css", "sitemap.xml"):
        os.symlink("../key", f"dist/{name}")
    for name in ("key.html", "key.css", "sitemap.xml"):
        async with opened(reopen(), BASE + name, "HEAD") as head:
            assert head.status == 200
        assert (await failure(reopen(), BASE + name)).reason == "unreadable"


async def test_a_link_to_a_folder_above_leads_nowhere(site):
    write("index.html")
    before = addresses(reopen())
    os.symlink("..", "dist/up")
    assert addresses(reopen()) == before
    assert (await get(reopen(), BASE + "up/secret.html")).status == 404


async def test_a_loop_of_folders_ends(site):
    before = addresses(reopen())
    os.symlink(".", "dist/self")
    os.symlink("..", "dist/guide/up")
    assert addresses(reopen()) == before
    assert (await get(reopen(), BASE + "self/a.html")).status == 200
    assert (await get(reopen(), BASE + "self/guide/up/old/?q")).header("location") == BASE + "old/?q"


def failing(code):
    def fail(*args, **options):
        raise OSError(code, os.strerror(code))

    return fail


async def test_an_unreadable_file_is_403(site, monkeypatch):
    # File modes would not stop a test that runs as root.
    monkeypatch.setattr(os, "access", lambda path, mode: False)
    assert (await get(site, BASE + "a.html")).status == 403


async def test_a_lack_of_descriptors_is_not_a_missing_file(site, monkeypatch):
    monkeypatch.setattr(files, "FileIO", failing(errno.EMFILE))
    with pytest.raises(LinkdbError, match="ulimit"):
        await get(site, BASE + "a.html")


def test_pages_are_listed_in_order(site):
    write("dist/.git/x.html", "dist/.well-known/B.XHTML", "dist/guide/index.htm", "dist/a (1),+@!#?\\.htm")
    assert addresses(reopen()) == [
        *("50%25.html", "a%20(1),+@!%23%3F%5C.htm", "a.html", "gr%C3%BC.html", ""),
        *(".well-known/B.XHTML", "guide/index.htm", "guide/", "old/"),
    ]


def test_a_missing_folder_is_refused():
    with pytest.raises(LinkdbError, match="cannot list gone"):
        reopen("gone")


@given(st.binary(max_size=20).filter(lambda name: not {0, ord("/")} & set(name)))
@example(bytes(range(1, 47)) + bytes(range(48, 128)))
@example(b"caf\xe9")
def test_a_listed_address_is_spelt_as_a_link_to_it_and_leads_back_to_its_file(name):
    with tempfile.TemporaryDirectory(dir=".") as root:
        Path(root, os.fsdecode(name) + ".html").write_text("hello")
        [address] = addresses(reopen(root))
        response = trio.run(get, reopen(root), BASE + address)
    href = "".join(chr(byte) if 32 < byte < 127 and byte not in b"%?#\\" else f"%{byte:02X}" for byte in name)
    assert BASE + address == urls.resolve(BASE, f"./{href}.html")
    assert response.body == b"hello"
    assert response.file.encode().endswith(b".html")


@pytest.mark.parametrize(
    ("address", "detail"),
    [
        ("a", "the file is dist/a.html: add .html, or see --hosting and --clean-urls"),
        ("a/", "the file is dist/a.html, which is not served with a slash at the end"),
        ("logo.png", "the file is dist/logo.PNG, which differs in letter case"),
        ("Guide/", "the file is dist/guide/index.html, which differs in letter case"),
        ("A", "the file is dist/a.html, which differs in letter case"),
        ("gru%CC%88.html", "the file is dist/grü.html, which differs in how its accents are encoded"),
        ("dangling.html", "dist/dangling.html is a dangling symbolic link to gone"),
        ("latest/a.html", "dist/latest is a dangling symbolic link to v9"),
        ("empty/", "the folder dist/empty/ has no index.html"),
        ("Guide/gone.html", None),
    ],
)
def test_a_near_miss_is_explained(site, address, detail):
    os.symlink("gone", "dist/dangling.html")
    os.symlink("v9", "dist/latest")
    assert respond(reopen(), address).detail == detail


def test_a_worker_is_given_the_path_unless_the_file_is_withheld(site):
    os.symlink("../secret.html", "dist/key.css")
    assert respond(reopen(), "a.html").path == "dist/a.html"
    assert respond(reopen(), "key.css").path is None
