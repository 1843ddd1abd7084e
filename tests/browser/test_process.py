import sys

import pytest

from linkdb.browser.process import Browser
from linkdb.errors import LinkdbError

pytest.importorskip("playwright")


async def failure_to_start(tmp_path, complaint, **options):
    """Starts a program that writes down its arguments, complains and ends."""
    program = tmp_path / "chromium"
    program.write_text(
        f"#!{sys.executable}\nimport sys\n"
        f"open({str(tmp_path / 'arguments')!r}, 'w').write(' '.join(sys.argv))\nsys.exit({complaint!r})"
    )
    program.chmod(0o755)
    browser = Browser(str(program), user_agent="linkdb", timeout=5, max_size=1000, **options)
    with pytest.RaisesGroup(LinkdbError) as caught:
        await browser.keep_alive()
    return str(caught.value.exceptions[0])


async def test_a_missing_sandbox_names_the_option(tmp_path):
    message = await failure_to_start(tmp_path, "[7:7:FATAL:zygote_host_impl_linux.cc] No usable sandbox! If")
    assert "--no-browser-sandbox" in message


async def test_another_failure_is_quoted_in_whole_words(tmp_path):
    message = await failure_to_start(tmp_path, "missing library " * 40, sandbox=False)
    assert "(missing library " in message
    assert "library ...)" in message or "missing ...)" in message
    assert "--no-sandbox" in (tmp_path / "arguments").read_text()
