import re
import tomllib
from pathlib import Path

from linkdb.cli import main
from linkdb.settings.options import OPTIONS, Settings, key_of, make_settings

FILE = Path("linkdb.toml")


def test_the_template_shows_every_option_with_its_default():
    assert main(["init", "a.test"]) == 0
    assert tomllib.loads(FILE.read_text()) == {"targets": ["a.test"]}
    table = tomllib.loads(re.sub(r"(?m)^# ([\w-]+ = )", r"\1", FILE.read_text()))
    assert [key_of(name) for name in table] == list(OPTIONS)
    defaults = {
        name: value for name, value in table.items() if OPTIONS[key_of(name)].written not in (None, ())
    }
    settings = make_settings(defaults)
    assert settings == Settings(given=settings.given)


def test_an_existing_file_stays():
    FILE.write_text("# mine")
    assert (main(["init", "a.test"]), FILE.read_text()) == (2, "# mine")


def test_a_bad_target_writes_nothing():
    assert (main(["init", "./missing"]), FILE.exists()) == (2, False)


def test_a_password_or_a_token_is_not_written():
    assert main(["init", "https://ann:hunter2@a.test/?a=1&access_token=hunter2&b=2"]) == 0
    assert "?a=1&access_token=${LINKDB_ACCESS_TOKEN_A_TEST}&b=2" in FILE.read_text()
    assert "hunter2" not in FILE.read_text()


def test_lychee_s_settings_are_converted_and_the_rest_is_listed(capsys):
    Path("lychee.toml").write_text("max_retries = 0\ngithub_token = 'hunter2'\n")
    assert main(["init", "--from", "lychee.toml"]) == 0
    assert tomllib.loads(FILE.read_text())["retries"] == 0
    messages = capsys.readouterr().err
    assert "not converted: github_token" in messages
    assert "hunter2" not in messages + FILE.read_text()
