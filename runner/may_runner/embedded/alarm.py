"""A timer in place of the Hub's alarm and the cron trigger."""

import asyncio
import logging
from collections.abc import Awaitable, Callable

_CRON_MS = 5 * 60_000
_log = logging.getLogger(__name__)


class TimerAlarm:
    def __init__(self, clock: Callable[[], float]) -> None:
        self._clock = clock
        self._due_ms = 0  # The first tick catches up on whatever came due while the edge was down.

    async def ring_by(self, at_ms: int) -> None:
        self._due_ms = min(self._due_ms, at_ms)

    async def run(self, tick: Callable[[], Awaitable[None]]) -> None:
        while True:
            now_ms = int(self._clock() * 1000)
            if now_ms >= self._due_ms:
                self._due_ms = now_ms + _CRON_MS
                try:
                    await tick()
                except Exception:
                    _log.exception("The edge's tick failed")
            # Short naps, since a long one would not count the time that the computer slept.
            await asyncio.sleep(0.5)
