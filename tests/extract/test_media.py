import pytest

from linkdb.extract.media import is_html_body, looks_like_challenge, looks_like_html, media_type, wall_in_page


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


@pytest.mark.parametrize(
    ("start", "expected"),
    [
        (b"\xef\xbb\xbf<!-- built --><!doctype html>", True),
        (b"<h1>Not found</h1>", True),
        (b"<br />\n<b>Fatal error</b>", True),
        (b"<?xml version='1.0'?><!-- icon --><!DOCTYPE svg><svg>", False),
        (b"<!--\nvar a = '<html>';\n//-->", False),
        (b"p { color: red }", False),
        (b"\x89PNG\r\n", False),
        (b"", False),
    ],
)
def test_a_page_is_told_from_an_image_a_script_and_a_style_sheet(start, expected):
    assert is_html_body(start) is expected


@pytest.mark.parametrize("status", [200, 400, 404, 500])
@pytest.mark.parametrize(
    ("start", "detail"),
    [
        (b"<title>Just a moment...</title><p>Enable JavaScript and cookies to continue", "Cloudflare"),
        (b"<title>Un momento</title><script>window._cf_chl_opt = {}</script>", "Cloudflare"),
        (b"<h1>Making sure you're not a bot!</h1><script id=anubis_challenge>{}</script>", "Anubis"),
        (b"<iframe src='/_Incapsula_Resource?CWUDNSAI=9'></iframe>", "Imperva"),
        (b"<h1>Are you a human?</h1><form><div class=h-captcha></div></form>", "CAPTCHA"),
    ],
)
def test_a_wall_is_known_whatever_its_status(status, start, detail):
    assert detail in wall_in_page(start)
    assert detail in looks_like_challenge(status, {}, start)


@pytest.mark.parametrize(
    "start",
    [
        b"<h1>Challenges</h1><p>Look for <code>window._cf_chl_opt</code> in the page.",
        b"<title>Just a moment with Ann</title><p>" + b"She talks about her garden. " * 12,
        b"<h1>Contact</h1><form><textarea></textarea>Are you a human?<div class=g-recaptcha></div></form>",
        b"<p>Hello<script src=/cdn-cgi/challenge-platform/scripts/jsd/main.js></script>",
        b"<p>Hello<script src='/_Incapsula_Resource?SWJIYLWA=7'></script>",
        b"<a href=/>link</a>" * 20 + b"<script>const search = ['_cf_chl_opt']</script>",
    ],
)
def test_a_page_that_mentions_or_embeds_a_bot_check_is_no_wall(start):
    assert wall_in_page(start) is None
