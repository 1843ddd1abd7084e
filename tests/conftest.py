import os

import pytest
from hypothesis import HealthCheck, settings

from tests.support.web import Server

settings.register_profile(
    "linkdb", derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("linkdb")


@pytest.fixture(autouse=True)
def clean_room(tmp_path, monkeypatch):
    """Each test runs in an empty folder, with no profiles and no proxy."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)


@pytest.fixture
def serve():
    """Starts servers that stop with the test."""
    servers = []

    def start(routes=None, tls=None):
        servers.append(Server(routes, tls))
        return servers[-1]

    yield start
    for server in servers:
        server.stop()
