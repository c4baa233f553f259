"""The embedded edge with the same controls as the workerd loader. Usage: HOME PORT."""

import asyncio
import contextlib
import inspect
import logging
import socket
import sqlite3
import sys
import time
from pathlib import Path

from starlette.requests import Request
from starlette.responses import JSONResponse

from may_runner.embedded.host import EmbeddedEdge
from may_runner.home import Home

home, port = Home(Path(sys.argv[1])), int(sys.argv[2])


async def broken(*_):
    raise OSError("sample outage")


class ControlledEdge(EmbeddedEdge):
    offset = 0.0

    def __init__(self):
        super().__init__(home, self.now)

    def now(self, _=None):
        return time.time() + self.offset

    def advance(self, seconds):
        self.offset += seconds

    def sql(self, statements):
        with contextlib.closing(sqlite3.connect(home.edge_state / "edge.db")) as database, database:
            database.row_factory = sqlite3.Row
            return [[dict(row) for row in database.execute(sql)] for sql in statements][-1]

    def break_storage(self, is_broken):
        vars(self._platform.files).pop("put", None)
        if is_broken:
            self._platform.files.put = broken

    async def lose_file(self, key):
        await self._platform.files.delete(key)

    async def __call__(self, scope, receive, send):
        if scope["path"] == "/cdn-cgi/local/scheduled":
            await JSONResponse(await self.tick())(scope, receive, send)
        elif scope["path"].startswith("/api/__rig/"):
            control = getattr(self, scope["path"].rpartition("/")[2])
            answer = control(await Request(scope, receive).json())
            await JSONResponse(await answer if inspect.isawaitable(answer) else answer)(scope, receive, send)
        else:
            await super().__call__(scope, receive, send)


async def main():
    await ControlledEdge().serve(socket.create_server(("127.0.0.1", port)), asyncio.Event())


logging.basicConfig()
asyncio.run(main())
