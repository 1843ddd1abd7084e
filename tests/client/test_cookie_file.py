import pytest

from linkdb.client.cookie_file import read_cookie_file
from linkdb.errors import LinkdbError

LINES = [
    "#HttpOnly_site.test\tFALSE\t/\tFALSE\t0\tsid\tc00k1e",
    ".site.test\tTRUE\t/\tTRUE\t99999999999.5\tlang\ten-GB",
    "site.test:8080\tFALSE\t/admin\tFALSE\t\tempty",
    "site.test\tFALSE\t/\tFALSE\t1\texpired\t1",
    "bank.test\tFALSE\t/\tFALSE\t0\tbank\t9f8e7d6c",
]


def read(tmp_path, data):
    (tmp_path / "cookies.txt").write_bytes(data)
    return read_cookie_file(tmp_path / "cookies.txt")


@pytest.mark.parametrize("start", ["", "# Netscape HTTP Cookie File\n\n", "\ufeff"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_each_cookie_goes_where_the_file_says(tmp_path, start, newline):
    jar = read(tmp_path, (start + newline.join(LINES)).encode())
    assert jar.header("http://site.test/") == "sid=c00k1e"
    assert jar.header("https://site.test/admin/a") == "empty=; sid=c00k1e; lang=en-GB"
    assert jar.header("https://www.site.test/") == "lang=en-GB"
    assert jar.values() == ["c00k1e", "9f8e7d6c"]


def test_a_copy_for_the_site_leaves_other_hosts_out(tmp_path):
    jar = read(tmp_path, "\n".join(LINES).encode()).copy(["http://site.test:8080/"])
    assert jar.header("http://site.test/") == "sid=c00k1e"
    assert jar.header("http://bank.test/") is None


def test_a_whole_browser_s_cookies_fit(tmp_path):
    lines = [LINES[0], *(f"h{n}.test\tFALSE\t/\tFALSE\t0\ta\tb" for n in range(1000))]
    jar = read(tmp_path, "\n".join(lines).encode())
    jar.take("http://site.test/", ["new=1"])
    assert jar.header("http://site.test/") == "sid=c00k1e; new=1"


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"# comment\nsid=s3cret", "line 2"),
        (b'[{"name": "sid", "value": "s3cret"}]', "Netscape"),
        (LINES[0].encode() + b"\x00", "line 1"),
        (b"", "no cookies"),
        (LINES[3].encode(), "expired"),
        (LINES[0].encode("utf-16"), "UTF-8"),
        pytest.param(b"#" * 9_000_000, "8 MB", id="large"),
    ],
)
def test_a_bad_file_is_named_but_not_quoted(tmp_path, data, cause):
    with pytest.raises(LinkdbError, match=cause) as caught:
        read(tmp_path, data)
    assert "cookies.txt" in str(caught.value)
    assert "s3cret" not in str(caught.value)


def test_a_missing_file_is_an_error(tmp_path):
    with pytest.raises(LinkdbError, match="cannot read"):
        read_cookie_file(tmp_path / "none.txt")
