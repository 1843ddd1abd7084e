import pytest

from linkdb.extract.media import looks_like_challenge, looks_like_html, media_type


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        (['Text/HTML ; a="b,;charset=no"; CharSet="KOI8-R"; charset=late'], ("text/html", "KOI8-R")),
        (["text/html;charset=gbk", "text/html"], ("text/html", "gbk")),
        (["text/plain;charset=gbk, text/html"], ("text/html", None)),
        (["text/html", "*/*", "junk"], ("text/html", None)),
        (["html"], (None, None)),
        ([], (None, None)),
    ],
)
def test_the_last_valid_content_type_wins(values, expected):
    assert media_type(values) == expected


@pytest.mark.parametrize(
    ("start", "untyped", "typed"),
    [
        (b"\xef\xbb\xbf\r\n<!DocType HTML>", True, True),
        (b"<?xml version='1.0'?><!-- note --> <html\nlang=en>", True, True),
        ("<html>".encode("utf-16"), True, True),
        (b" <p>text", True, False),
        (b"<!-- a README --># Title", True, False),
        (b"<?xml version='1.0'?><svg>", False, False),
        (b"<pre>", False, False),
        (b"see <html>", False, False),
    ],
)
def test_html_is_known_by_its_first_bytes(start, untyped, typed):
    assert (looks_like_html(start, typed=False), looks_like_html(start, typed=True)) == (untyped, typed)


@pytest.mark.parametrize(
    ("status", "headers", "start", "detail"),
    [
        (999, {}, b"", "999"),
        (403, {"cf-mitigated": ["challenge"]}, b"", "Cloudflare"),
        (202, {"x-amzn-waf-action": ["challenge"]}, b"", "AWS"),
        (403, {"x-datadome": ["protected"]}, b"", "DataDome"),
        (503, {}, b"<title>Just a moment...</title>", "Cloudflare"),
        (403, {}, b'<form><div class="g-recaptcha"></div></form>', "CAPTCHA"),
        (429, {}, b"<p>Please solve this CAPTCHA", "CAPTCHA"),
    ],
)
def test_a_challenge_is_named(status, headers, start, detail):
    assert detail in looks_like_challenge(status, headers, start)


@pytest.mark.parametrize(
    ("status", "headers", "start"),
    [
        (403, {"server": ["cloudflare"]}, b"<script src=/cdn-cgi/challenge-platform/scripts/jsd/main.js>"),
        (503, {}, b"<h1>Back soon</h1><form><textarea></textarea><div class=g-recaptcha></div></form>"),
        (404, {"x-datadome": ["protected"]}, b"<title>CAPTCHA</title>"),
        (403, {}, b""),
    ],
)
def test_an_ordinary_error_is_no_challenge(status, headers, start):
    assert looks_like_challenge(status, headers, start) is None
