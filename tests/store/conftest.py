import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

# No permission binds root, unless it gives up the capabilities that override them.
_WITHOUT_PRIVILEGES = ["setpriv", "--bounding-set=-dac_override", "--inh-caps=-all"]


@pytest.fixture
def report_from_read_only_folder():
    """Gives the JSON report of a folder's crawl.db, made by a process that cannot write there."""

    def report(folder):
        prefix = _WITHOUT_PRIVILEGES if os.geteuid() == 0 else []
        for file in Path(folder).iterdir():
            file.chmod(0o444)
        Path(folder).chmod(0o555)
        try:
            assert subprocess.run([*prefix, "test", "!", "-w", folder]).returncode == 0
            command = [sys.executable, "-m", "linkdb", "report", "-f", "json", "--db", f"{folder}/crawl.db"]
            ran = subprocess.run([*prefix, *command], capture_output=True, text=True, timeout=60)
        finally:
            Path(folder).chmod(0o755)
        assert ran.returncode in (0, 1), ran.stderr
        return json.loads(ran.stdout)

    return report
