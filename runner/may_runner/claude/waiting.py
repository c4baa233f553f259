"""A CLI that is started before its message comes. It has heard nothing, and calls no model as it waits."""

import asyncio
import logging
from collections.abc import Callable

from may_runner.claude.cli_process import CliProcess
from may_runner.claude.run import Run

_PATIENCE_SECONDS = 10
_log = logging.getLogger(__name__)


class WaitingCli:
    """`fixed` is a CLI's `fixed_at_start`. Only a run for which that is the same gets it."""

    def __init__(self, close: Callable[[CliProcess], object]) -> None:
        self._close = close
        self._waiting: CliProcess | None = None
        self._fixed: object = None
        self._system_prompt = ""

    def keep(self, fixed: object, start: Callable[[str], CliProcess]) -> None:
        """`start` gets the latest system prompt. The next is usually the same, and then need not be sent."""
        if not self._waiting or fixed != self._fixed:
            self.dismiss()
            self._waiting, self._fixed = start(self._system_prompt), fixed

    def dismiss(self) -> None:
        if self._waiting:
            self._close(self._waiting)
        self._waiting = None

    async def take(self, fixed: object, run: Run) -> CliProcess | None:
        if not self._waiting or fixed != self._fixed:
            return None
        cli, self._waiting, self._system_prompt = self._waiting, None, run.system_prompt
        try:
            async with asyncio.timeout(_PATIENCE_SECONDS):
                await cli.take_on(run)
        except Exception as error:  # The SDK raises plain Exceptions too. It is no fault of the job's.
            _log.info("The waiting CLI has gone, so another is started. %r", error)
            self._close(cli)
            return None
        except asyncio.CancelledError:
            self._close(cli)
            raise
        return cli
