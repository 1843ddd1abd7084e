import pytest

from linkdb.crawler.link_faults import fault_in, is_loopback


@pytest.mark.parametrize("scheme", ["htp", "htps", "ttps", "hhttp", "httpss", "htpts", "httos"])
def test_a_scheme_one_typo_from_the_web_s_is_misspelt(scheme):
    assert fault_in(f"{scheme}://site.test/") == "misspelt-scheme"


@pytest.mark.parametrize("scheme", ["http", "https", "ftp", "ftps", "sftp", "nntp", "rtsp", "shttp", "slack"])
def test_real_schemes_are_left_alone(scheme):
    assert fault_in(f"{scheme}://site.test/") is None


@pytest.mark.parametrize("url", ["file:///home/ann/a.pdf", r"c:\Users\ann\a.pdf", "d:/a.pdf"])
def test_a_file_on_the_author_s_machine(url):
    assert fault_in(url) == "local-address"


def test_an_email_address_that_cloudflare_hides_is_no_resource():
    assert fault_in("https://site.test/cdn-cgi/l/email-protection") == "not-a-resource"
    assert fault_in("https://site.test/about?/cdn-cgi/l/email-protection") is None


def test_loopback_hosts():
    assert all(map(is_loopback, ["http://localhost:3000/", "http://127.0.0.2/", "http://[::1]/"]))
    assert not any(
        map(is_loopback, ["http://localhost.test/", "http://127.0.0.1.test/", "mailto:a@localhost"])
    )
