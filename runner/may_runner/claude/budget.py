"""How much a run may spend: what is left of its job's cap, and of the day's."""

import asyncio
import contextlib
from collections.abc import AsyncIterator

from may_runner.claude.ledger import Ledger
from may_runner.claude.run import LimitReached, Run, Unavailable
from may_runner.home import Home
from may_schema.jobs import Job

_NOTHING_USD = 1e-6


def _must_leave(job: Job, holder: Job) -> bool:
    """Research draws on what its own job holds, and quick jobs never wait for long work to end."""
    return holder.key != job.key and (job.kind == "execution" or holder.kind != "execution")


class Budget:
    def __init__(self, home: Home, ledger: Ledger) -> None:
        self._home = home
        self._ledger = ledger
        self._promised: list[tuple[Job, float]] = []

    @contextlib.asynccontextmanager
    async def allowance(self, run: Run) -> AsyncIterator[float]:
        """Held for the length of the run, so that runs side by side cannot each spend the same dollar."""
        while True:
            for_job, for_day = self.left(run)
            for_day -= sum(usd for holder, usd in self._promised if _must_leave(run.job, holder))
            if for_day > _NOTHING_USD:
                break
            await asyncio.sleep(1)
        promise = (run.job, min(for_job, for_day))
        self._promised.append(promise)
        try:
            yield promise[1]
        finally:
            self._promised.remove(promise)

    def left(self, run: Run) -> tuple[float, float]:
        """For the job and for the day. Raises if either is used up."""
        for_job = run.profile.max_usd - self._ledger.spent_on(run)
        if for_job < _NOTHING_USD:
            cap = f"${run.profile.max_usd:.2f} (`max_usd` under `[{run.purpose}]` in may.toml)"
            raise LimitReached(f"it reached its spending cap of {cap}")
        budget, spent = self._home.settings.budget, self._ledger.spent_today()
        is_chat = run.job.kind == "triage" and any(each.channel != "routine" for each in run.job.messages)
        reserve = 0 if is_chat else budget.daily_usd * budget.chat_reserve_percent / 100
        for_day = budget.daily_usd - reserve - spent
        if run.purpose == "summary":
            for_day = min(for_day, budget.strangers_daily_usd - self._ledger.spent_today("summary"))
        if for_day < _NOTHING_USD:
            detail = f"${spent:.2f} of ${budget.daily_usd:.2f} spent"
            kept = ", and the rest kept for chat" if spent < budget.daily_usd and reserve else ""
            raise Unavailable("daily_cap", detail + kept, until=self._ledger.midnight(1))
        return for_job, for_day
