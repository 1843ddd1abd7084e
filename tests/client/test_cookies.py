import pytest

from linkdb.client.cookies import MAX_COOKIES, Jar

HERE = "https://www.site.test/a/b"


@pytest.mark.parametrize(
    ("line", "url", "sent"),
    [
        ("k=v", "http://www.site.test:8080/a/c?d", True),
        ("k=v", "https://www.site.test/a", True),
        ("k=v", "https://www.site.test/ab", False),
        ("k=v", "https://sub.www.site.test/a/", False),
        ("k=v; Path=/", "https://www.site.test/z", True),
        ("k=v; path=nonsense", "https://www.site.test/z", False),
        ("k=v; Path=/a/", "https://www.site.test/a", False),
        ("k=v; Domain=.SITE.test", "https://login.site.test/a/", True),
        ("k=v; Domain=site.test", "https://mysite.test/a/", False),
        ("k=v; Domain=other.test", "https://other.test/a/", False),
        ("k=v; Domain=test", "https://other.test/a/", False),
        ("k=v; Secure", HERE, True),
        ("k=v; Secure", "http://www.site.test/a/b", False),
        (" k = v ; Max-Age=60; Expires=Thu, 01 Jan 1970 00:00:00 GMT", HERE, True),
        ("k=v; Max-Age=" + "9" * 5000, HERE, True),
        ("k=v; Max-Age=0", HERE, False),
        ("k=v; Max-Age=soon; Expires=never", HERE, True),
        ("k=v; expires=Thu, 01-Jan-70 00:00:01 GMT", HERE, False),
        ("k=v; Expires=Fri, 31 Dec 9999 23:59:59 GMT", HERE, True),
        ("k=v; Expires=Fri, 31 Dec 99999 23:59:59 GMT", HERE, True),
        ("k", HERE, False),
        ("=v", HERE, False),
        ("k=v\rw", HERE, False),
        ("k=" + "v" * 5000, HERE, False),
    ],
    ids=lambda value: str(value)[:40],
)
def test_a_cookie_goes_only_where_it_belongs(line, url, sent):
    jar = Jar()
    jar.take(HERE, [line])
    assert jar.header(url) == ("k=v" if sent else None)


def test_a_development_server_may_name_itself():
    jar = Jar()
    jar.take("http://localhost:8000/", ["k=v; Domain=localhost"])
    assert jar.header("http://localhost:8000/") == "k=v"


def test_an_address_has_no_parent_domain():
    jar = Jar()
    jar.take("http://192.0.2.1/", ["a=1; Domain=2.1", "b=2; Domain=192.0.2.1"])
    assert jar.header("http://192.0.2.1/") == "b=2"


def test_cookies_are_replaced_removed_and_ordered():
    jar = Jar()
    jar.take(HERE, ["a=1; Path=/", "b=2; Path=/", "c=3; Path=/", 'deep="x=y"'])
    jar.take(HERE, ["a=4; Path=/", "b=; Path=/; Max-Age=-1"])
    assert jar.header(HERE) == 'deep="x=y"; a=4; c=3'


def test_the_jar_is_bounded():
    jar = Jar()
    jar.take(HERE, [f"k{number}=v" for number in range(1000)])
    assert jar.header(HERE).count("=") == MAX_COOKIES


@pytest.mark.parametrize("host", ["localhost:8000", "app.localhost", "127.0.0.1", "[::1]:8000"])
def test_a_secure_cookie_goes_to_loopback_without_tls(host):
    jar = Jar()
    jar.take(f"http://{host}/", ["k=v; Secure"])
    assert jar.header(f"http://{host}/") == "k=v"


def test_a_copy_changes_alone():
    jar = Jar()
    copy = jar.copy()
    copy.take(HERE, ["k=v"])
    assert copy
    assert not jar
