import pytest

from rig.callers import HandDrivenRunner, ok


@pytest.fixture
def runner(host):
    started = HandDrivenRunner(host)
    ok(started.hello())
    return started
