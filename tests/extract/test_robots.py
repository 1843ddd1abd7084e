import pytest

from linkdb.extract.robots import MAX_SIZE, Rules


def allows(body, path):
    return Rules(body, "linkdb").allows("https://example.com" + path)


@pytest.mark.parametrize(
    ("agent", "applies"),
    [("LinkDB", True), ("linkdb/1.0", True), ("*", True), ("link", False), ("linkdb-x", False), ("", False)],
)
def test_a_group_applies_by_its_whole_product_token(agent, applies):
    assert allows(f"User-agent: {agent}\nDisallow: /".encode(), "/a") is not applies


def test_named_groups_merge_and_replace_the_general_one():
    body = b"User-agent: *\nDisallow: /a\nUser-agent: linkdb\nDisallow: /b\nUser-agent: linkdb\nDisallow: /c"
    assert [allows(body, path) for path in ("/a", "/b", "/c")] == [True, False, False]
    assert allows(b"User-agent: *\nDisallow: /\nUser-agent: linkdb\nDisallow:", "/a")


def test_unknown_lines_do_not_split_a_group():
    assert not allows(b"User-agent: linkdb\nNote: x\nSitemap: /s\n\nUser-agent: other\nDisallow: /", "/a")


def test_a_delay_is_for_the_agents_above_it_and_does_not_end_their_group():
    rules = Rules(
        b"User-agent: *\nCrawl-delay: 1.5\n\nUser-agent: other\nCrawl-delay: 9\nDisallow: /", "linkdb"
    )
    assert (rules.crawl_delay, rules.allows("https://example.com/")) == (1.5, False)


@pytest.mark.parametrize("delay", ["soon", "-1", "nan", "inf", ""])
def test_a_senseless_delay_is_none(delay):
    assert Rules(f"User-agent: *\nCrawl-delay: {delay}".encode(), "linkdb").crawl_delay is None


@pytest.mark.parametrize(
    ("rules", "path", "allowed"),
    [
        (b"Disallow: /\nAllow: /a", "/a/b", True),
        (b"Allow: /a\nDisallow: /a/b", "/a/b", False),
        (b"Disallow: /a\nAllow: /a", "/a", True),
        (b"Disallow: /*?\nAllow: /abc", "/abc?d", True),
        (b"Disallow: /*%3F", "/a?b", True),
        (b"Disallow: /*%3F", "/a%3fb", False),
        (b"Disallow: /*?", "/a%3Fb", True),
        (b"Disallow: /*&b=", "/?a=%26b%3D", True),
        (b"Disallow: /%61\nAllow: /ab", "/ab", True),
        (b"Disallow: /%61\nAllow: /ab", "/ac", False),
        (b"Disallow: /%7Eann", "/~ann", False),
        (b"Disallow: /*.pdf$", "/a.pdf", False),
        (b"Disallow: /*.pdf$", "/a.pdf?b", True),
        (b"Disallow: /", "/robots.txt", True),
        (b"Disallow: /caf\xc3\xa9 # note", "/caf%C3%A9", False),
        (b"Disallow: /caf\xe9", "/caf%E9", False),
        (b"Disallow: /a\xe2\x80\xa8b", "/a", True),
    ],
)
def test_the_longest_matching_rule_decides(rules, path, allowed):
    assert allows(b"User-agent: *\n" + rules, path) is allowed


def test_a_file_as_an_editor_saves_it_reads_as_a_clean_one():
    rules = Rules(
        b"\xef\xbb\xbfUSER-AGENT : *\r\n# \xff\rdisallow:/a\r\nSitemap: https://a.test/s \r\n", "linkdb"
    )
    assert not rules.allows("https://example.com/a")
    assert rules.sitemaps == ["https://a.test/s"]
    assert rules.text.startswith("USER-AGENT : *\r\n# \ufffd")


def test_a_rule_cut_by_the_size_limit_is_dropped():
    start = b"User-agent: *\nDisallow: /a\n#".ljust(MAX_SIZE - len(b"\nDisallow: /"), b"-")
    body = start + b"\nDisallow: /b\n"
    assert [allows(body, path) for path in ("/a", "/b", "/c")] == [False, True, True]
