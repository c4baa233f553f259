import functools
import threading
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from rig.mail import MAY, OWNER
from rig.missions import MailServer, Site, equip
from rig.support import free_port


@pytest.fixture
def alone(newcomer):
    """A home whose edge is not running."""
    newcomer.create_home(f"http://127.0.0.1:{free_port()}")
    equip(newcomer)
    return newcomer


@pytest.fixture
def site(alone):
    return Site(alone)


@pytest.fixture
def live_site(may):
    """Of a home that has an edge."""
    equip(may)
    return Site(may)


@pytest.fixture
def web(tmp_path):
    """Serves `web.folder`."""
    (folder := tmp_path / "www").mkdir()
    server = ThreadingHTTPServer(
        ("127.0.0.1", 0), functools.partial(SimpleHTTPRequestHandler, directory=folder)
    )
    server.folder, server.url = folder, f"http://127.0.0.1:{server.server_port}"
    threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
    yield server
    server.shutdown()
    server.server_close()


@pytest.fixture
def smtp(may):
    server = MailServer()
    may.configure(smtp=server.settings | {"signature": "Sample Owner\nSample Glass"}, owner={"email": OWNER})
    may.configure(mail={"address": MAY})
    yield server
    server.close()
