"""The embedded edge with the same controls as the workerd loader. Usage: FOLDER PORT TOKEN."""

import asyncio
import contextlib
import logging
import socket
import sqlite3
import sys
import time
from pathlib import Path

from starlette.requests import Request
from starlette.responses import JSONResponse

from may_runner.embedded.host import EmbeddedEdge

folder, port, token = Path(sys.argv[1]), int(sys.argv[2]), sys.argv[3]


class ControlledEdge(EmbeddedEdge):
    offset = 0.0

    def __init__(self):
        super().__init__(folder, token, self.now)

    def now(self, _=None):
        return time.time() + self.offset

    def advance(self, seconds):
        self.offset += seconds

    def sql(self, statements):
        with contextlib.closing(sqlite3.connect(folder / "edge.db")) as database, database:
            database.row_factory = sqlite3.Row
            return [[dict(row) for row in database.execute(sql)] for sql in statements][-1]

    async def __call__(self, scope, receive, send):
        if scope["path"] == "/cdn-cgi/local/scheduled":
            await JSONResponse(await self.tick())(scope, receive, send)
        elif scope["path"].startswith("/api/__rig/"):
            control = getattr(self, scope["path"].rpartition("/")[2])
            await JSONResponse(control(await Request(scope, receive).json()))(scope, receive, send)
        else:
            await super().__call__(scope, receive, send)


async def main():
    await ControlledEdge().serve(socket.create_server(("127.0.0.1", port)), asyncio.Event())


logging.basicConfig()
asyncio.run(main())
