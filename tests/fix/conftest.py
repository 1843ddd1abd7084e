from pathlib import Path

import pytest

from tests.support.asking import Asker


@pytest.fixture
def write():
    """Writes files, given as text or bytes by their paths."""

    def write_files(files):
        for name, content in files.items():
            Path(name).parent.mkdir(parents=True, exist_ok=True)
            Path(name).write_bytes(content.encode() if isinstance(content, str) else content)

    return write_files


@pytest.fixture
def ask(capsys):
    return Asker(capsys)
