import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from linkdb import tokens
from linkdb.tokens import Vault, hide, values_in

SITE = "https://site.test"
HEX = "7c1f0e55aa93b2d47c1f0e55aa93b2d4"


@pytest.mark.parametrize(
    "template",
    [
        "/index.php?title=A&action=rollback&token={}",
        "/doku.php?id=a&sectok={}&do=revert",
        "/comment.php?c=3&amp;_wpnonce={}#top",
        "/a?csrfmiddlewaretoken={}",
        "/a?authenticity_token={}",
        "/a?__RequestVerificationToken={}",
        "/a?atl_token={}",
        "/login/logout.php?sesskey={}",
        "/index.php?action=logout;e4b1c9a={}",
        "/a;jsessionid={}?b=1",
        "/viewtopic.php?t=1&sid={}",
        "/a#access_token={}",
        "/a.atom?feed_token={}",
        "/a?X-Amz-Signature={}&X-Amz-Expires=60",
        "/a?api-key={}",
        "/a?key={}",
        "/login?next=/a?token={}",
        "/login?next=%2Fa%3Fb%3D1%26token%3D{}%26c%3D2&d=3",
        "/login?next=%2Fb%3Fnext%3D%252Fa%253F_wpnonce%253D{}%2526c",
    ],
)
def test_only_the_value_of_a_token_is_hidden(template):
    url = SITE + template.format(HEX)
    assert hide(url) == SITE + template.format("hidden")
    assert values_in(url) == [HEX]
    assert values_in(hide(url)) == []


@pytest.mark.parametrize(
    "query",
    [
        "page=2",
        "token=ETH",
        "token=ethereum",
        "token=",
        "key=getting-started-with-python-3",
        "key=PROJ-1234",
        "code=404",
        "t=1700000000",
        "sid=1234",
        "session=opening-keynote-of-2026",
        "annonce=maison-123",
        f"pageToken={HEX}",
        f"v={HEX}",
        f"hash={HEX}",
        "q=token%3Dabc",
    ],
)
def test_harmless_values_are_left_alone(query):
    assert hide(f"{SITE}/a?{query}") == f"{SITE}/a?{query}"


def test_a_token_in_the_name_of_a_parameter_is_hidden():
    assert hide(f"/index.php?task=user.logout&{HEX}=1&a=b") == "/index.php?task=user.logout&token=hidden&a=b"


def test_the_text_around_a_url_is_kept():
    assert hide(f"{SITE}/?token={HEX}: refused") == f"{SITE}/?token=hidden: refused"
    stored = json.dumps([f'<a href="/?token={HEX}">', f"/?sig={HEX}", 7])
    assert json.loads(hide(stored)) == ['<a href="/?token=hidden">', "/?sig=hidden", 7]


def test_literal_secrets_are_hidden_unless_they_are_ordinary_words():
    text = "/s/ab12+cd/admin/1?x=ab12%2Bcd"
    assert hide(text, ["ab12+cd", "admin", "1", ""]) == "/s/hidden/admin/1?x=hidden"


@given(st.lists(st.sampled_from([*"?&=;.1 ", "%26", "%3D", "token", "sectok", "hidden", HEX])).map("".join))
def test_hiding_twice_changes_nothing(text):
    assert hide(hide(text)) == hide(text)


def test_a_vault_gives_back_what_it_still_knows(monkeypatch):
    monkeypatch.setattr(tokens, "MAX_VAULT_URLS", 2)
    vault = Vault()
    stored = [vault.hide(f"{SITE}/{n}?sig={HEX}") for n in range(3)]
    assert stored[2] == f"{SITE}/2?sig=hidden"
    assert vault.reveal(stored[2]) == f"{SITE}/2?sig={HEX}"
    assert vault.reveal(stored[0]) is None
    assert vault.reveal(f"{SITE}/hidden?state=hidden") == f"{SITE}/hidden?state=hidden"


def test_a_vault_puts_a_typed_token_back_on_its_own_host_alone():
    vault = Vault([HEX])
    vault.hide(f"{SITE}/?token={HEX}")
    assert vault.reveal(f"{SITE}/a?b=1&token=hidden") == f"{SITE}/a?b=1&token={HEX}"
    assert vault.reveal("https://other.test/a?token=hidden") is None


def test_a_token_in_the_path_is_hidden():
    url = SITE + "/wishlist/index/add/form_key/{}/product/7/"
    assert hide(url.format("Zq3xT0aBv9LmN2cd")) == url.format("hidden")
