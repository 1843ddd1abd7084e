import io
import shlex

from linkdb.cli.progress import display
from linkdb.crawler.progress import Progress


def play(seconds, waiting=None):
    with display(shown=True) as update:
        for second in range(seconds + 1):
            update(Progress(5000 + 20 * second, 1200, 3, 7, 90, second, waiting))


def test_a_short_crawl_prints_nothing(capsys):
    play(9)
    assert capsys.readouterr().err == ""


def test_a_log_gets_a_line_now_and_then(capsys):
    play(25, "a.test\n")
    assert capsys.readouterr().err.splitlines() == [
        f"[0:{at}] {done} done, 1,200 queued, 3 broken, 20/s, 1:00 left; waiting for a.test\\n"
        for at, done in ((10, "5,200"), (20, "5,400"))
    ]


def test_a_terminal_shows_crawled_text_inertly_and_is_left_clean(monkeypatch):
    class Terminal(io.StringIO):
        def isatty(self):
            return True

    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setattr("sys.stderr", terminal := Terminal())
    play(2, "[/bold]\x1b[2J")
    drawn = terminal.getvalue()
    assert "[/bold]\\x1b[2J" in drawn and "\x1b[2J" not in drawn
    assert drawn.endswith("\x1b[2K")


def test_a_runaway_queue_shows_what_to_exclude_and_no_time_left(capsys):
    with display(shown=True) as update:
        for second in range(11):
            update(Progress(20 * second, 100 * second, 0, 7, 90, second, None, "/it's/*"))
    line = capsys.readouterr().err
    assert shlex.split(line.partition(" add ")[2]) == ["--exclude", "/it's/*"]
    assert " left" not in line
