"""One invocation's handle on the platform: a request, a socket frame or a tick."""

import json
from datetime import UTC, datetime

from may_worker.platform import Platform, Row, Statement

# Cloudflare's free plan stops at 50. Counting here makes both hosts fail alike, and early.
_MAX_DATABASE_CALLS = 40

RUNNER = "runner"
DEVICES = "devices"


class Edge:
    def __init__(self, platform: Platform) -> None:
        self.platform = platform
        self.now = int(platform.clock() * 1000)
        self._database_calls = 0

    async def batch(self, *statements: Statement) -> list[list[Row]]:
        self._database_calls += 1
        if self._database_calls > _MAX_DATABASE_CALLS:
            raise RuntimeError(f"More than {_MAX_DATABASE_CALLS} database calls in one invocation")
        return await self.platform.database.batch(statements)

    async def rows(self, statement: Statement) -> list[Row]:
        return (await self.batch(statement))[0]

    async def row(self, statement: Statement) -> Row | None:
        return next(iter(await self.rows(statement)), None)

    def send(self, tag: str, frame_type: str, **fields: object) -> None:
        self.platform.sockets.send(tag, json.dumps({"type": frame_type, **fields}))

    def ring(self, *tags: str) -> None:
        """Say "look now". A missed ring loses nothing, since every listener also polls."""
        for tag in tags:
            self.send(tag, "ring")


def to_datetime(ms: int) -> datetime:
    return datetime.fromtimestamp(ms / 1000, UTC)


def to_ms(moment: datetime) -> int:
    return int(moment.timestamp() * 1000)
