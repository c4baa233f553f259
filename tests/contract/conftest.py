import pytest


@pytest.fixture
def host(host):
    """At noon in Chicago, on a Monday, so that no test depends on when it is run."""
    host.set_clock("2030-01-07T12:00-06:00")
    return host
