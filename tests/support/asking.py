"""Running the commands that ask questions of the crawl in the current folder."""

import json
from typing import NamedTuple

from linkdb.cli import main


class Ran(NamedTuple):
    code: int
    out: str
    err: str


class Asker:
    """Runs commands in this process. `origin` is left out of what they print."""

    def __init__(self, capsys, origin="", *common):
        self._capsys, self._origin, self._common = capsys, origin, common

    def run(self, *args):
        self._capsys.readouterr()
        code = main([*args, *self._common])
        return Ran(code, *(text.replace(self._origin, "") for text in self._capsys.readouterr()))

    def rows(self, *args, code=0):
        ran = self.run(*args, "-f", "json")
        assert ran.code == code, ran.err
        return [tuple(row.values()) for row in json.loads(ran.out)]

    def refusal(self, *args):
        """The one line that a mistake gives."""
        ran = self.run(*args)
        assert (ran.code, ran.err.count("\n")) == (2, 1), ran.err
        return ran.err
