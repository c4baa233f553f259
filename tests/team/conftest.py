import pytest

from rig.team import JsonService


@pytest.fixture
def service():
    server = JsonService()
    yield server
    server.shutdown()
    server.server_close()
