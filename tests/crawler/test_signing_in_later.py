"""Credentials that are given only once a file holds a crawl without any."""

from pathlib import Path

import pytest

from tests.support.memory import Web, after, reply
from tests.support.web import page

SIGNED_IN = "https://user:password@site.test/"


def members_only(seen):
    return after(5, page()) if "authorization" in seen.headers else after(5, reply(401))


@pytest.mark.parametrize(
    ("first", "second"), [({"cancel_after": 2}, {}), ({}, {"recheck": True})], ids=["resumed", "rechecked"]
)
def test_actions_that_were_queued_without_credentials_are_not_requested_with_them(first, second):
    web = Web({"/": page("/members", "/posts/1/delete", "/logout"), "*": members_only})
    web.crawl(**first)
    file = web.crawl(header=["Authorization: Bearer abc"], **second)
    assert file.skips == {"/posts/1/delete": "action", "/logout": "action"}
    assert file.url("/members") == ("ok", None)
    assert web.paths() == {"/", "/members"}


def test_a_page_that_was_read_without_credentials_is_not_reused_with_them():
    def unchanged(seen):
        body = '<a data-method="delete" href="/posts/1">Remove</a>'
        return reply(304) if "if-none-match" in seen.headers else reply(200, body, ETag='"1"')

    web = Web({"/": page("/posts"), "/posts": unchanged, "*": page()})
    web.crawl(db="old.db")
    web.crawl(SIGNED_IN, reuse="old.db")
    assert web.paths() == {"/", "/posts"}


def test_the_record_of_earlier_failures_brings_no_token_along():
    secret = "0123456789ABCDEF0123456789ABCDEF"
    web = Web({"/": page(f"/gone?access_token={secret}")})
    web.crawl()
    file = web.crawl(SIGNED_IN)
    assert secret.encode() not in Path("crawl.db").read_bytes()
    assert file.column("select failed_crawls from findings") == [2]
