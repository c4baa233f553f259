"""How much a run may spend: what is left of its own cap, and of the day's, the month's and the window's."""

import asyncio
import contextlib
from collections.abc import AsyncIterator, Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta

from may_runner.claude.ledger import Ledger
from may_runner.claude.run import CapReached, Run, Unavailable
from may_runner.home import Home
from may_schema.events import NewEvent
from may_schema.jobs import Job

NOTHING_USD = 1e-6
_WARN_AT_PERCENT = (95, 85, 70)
_LONG_WORK = ("execution", "mission")


@dataclass(frozen=True)
class Cap:
    period: str
    setting: str
    cap_usd: float
    spent_usd: float
    lifts_at: datetime

    def __str__(self) -> str:
        return f"${self.spent_usd:.2f} of ${self.cap_usd:.2f} spent {self.period}"


def _must_leave(job: Job, holder: Job) -> bool:
    """Research draws on what its own job holds, and quick jobs never wait for long work to end."""
    return holder.key != job.key and (job.kind in _LONG_WORK or holder.kind not in _LONG_WORK)


class Budget:
    def __init__(self, home: Home, ledger: Ledger) -> None:
        self._home = home
        self._ledger = ledger
        self._promised: list[tuple[Job, float]] = []

    @contextlib.asynccontextmanager
    async def allowance(self, run: Run) -> AsyncIterator[float]:
        """Held for the length of the run, so that runs side by side cannot each spend the same dollar."""
        while True:
            for_run, for_all = self.left(run)
            for_all -= sum(usd for holder, usd in self._promised if _must_leave(run.job, holder))
            if for_all > NOTHING_USD:
                break
            await asyncio.sleep(1)
        promise = (run.job, min(for_run, for_all))
        self._promised.append(promise)
        try:
            yield promise[1]
        finally:
            self._promised.remove(promise)

    def caps(self) -> Iterator[Cap]:
        budget, ledger = self._home.settings.budget, self._ledger
        month = ledger.midnight(0).replace(day=1)
        next_month = (month + timedelta(32)).replace(day=1)
        yield Cap("this month", "monthly_usd", budget.monthly_usd, ledger.spent_since(month), next_month)
        yield Cap("today", "daily_usd", budget.daily_usd, ledger.spent_today(), ledger.midnight(1))
        if budget.window_usd:
            length = timedelta(hours=budget.window_hours)
            start, period = self._home.now() - length, f"in the last {budget.window_hours:g} hours"
            lifts_at = ledger.first_since(start) + length
            yield Cap(period, "window_usd", budget.window_usd, ledger.spent_since(start), lifts_at)

    def left(self, run: Run) -> tuple[float, float]:
        """For this run, and for all. Raises if either is used up."""
        for_run, budget, for_all = self._left_for(run), self._home.settings.budget, float("inf")
        is_chat = run.job.kind == "triage" and any(each.channel != "routine" for each in run.job.messages)
        for cap in self.caps():
            reserve = 0 if is_chat else cap.cap_usd * budget.chat_reserve_percent / 100
            for_all = min(for_all, cap.cap_usd - reserve - cap.spent_usd)
            if run.purpose == "summary":
                for_all = min(for_all, budget.strangers_daily_usd - self._ledger.spent_today("summary"))
            if for_all < NOTHING_USD:
                kept = ", and the rest kept for chat" if cap.spent_usd < cap.cap_usd and reserve else ""
                remedy = f"To go on sooner, raise `{cap.setting}` under `[budget]` in may.toml."
                raise Unavailable("daily_cap", f"{cap}{kept}. {remedy}", until=cap.lifts_at)
        return for_run, for_all

    def _left_for(self, run: Run) -> float:
        if run.charge.mission:
            left = run.charge.cap_usd - self._ledger.spent_on_mission(run.charge.mission)
            left, cap = min(left, run.profile.max_usd), f"${run.charge.cap_usd:.2f}"
        else:
            left = run.profile.max_usd - self._ledger.spent_on(run)
            cap = f"${run.profile.max_usd:.2f} (`max_usd` under `[{run.purpose}]` in may.toml)"
        if left < NOTHING_USD:
            raise CapReached(f"it reached its spending cap of {cap}")
        return left

    def warnings(self, run_id: str, cost_usd: float) -> Iterator[NewEvent]:
        """For each cap, the highest mark that the run which has just ended took spending past."""
        reserve = self._home.settings.budget.chat_reserve_percent
        for cap in self.caps():
            before, now = (100 * usd / cap.cap_usd for usd in (cap.spent_usd - cost_usd, cap.spent_usd))
            if passed := [mark for mark in _WARN_AT_PERCENT if before < mark <= now]:
                yield NewEvent(
                    key=f"{run_id}-{cap.setting}",
                    action="budget.warning",
                    alert=f"Past {passed[0]}% of the budget",
                    detail=f"{cap}. Background work stops at {100 - reserve}%, and chat at the cap.",
                )
