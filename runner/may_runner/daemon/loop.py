"""The claim loop: poll, start what was claimed, stop what was lost, sleep until rung."""

import asyncio
import contextlib
import functools
import logging
import secrets
import time
from collections import Counter
from dataclasses import dataclass

from may_runner.base import heavy_work, power
from may_runner.base.disk import write_atomically
from may_runner.claude.account import Accounts
from may_runner.claude.adapter import Claude
from may_runner.claude.run import Work
from may_runner.core.feature import Claim, job_types
from may_runner.core.services import Services
from may_runner.core.workspace import Workspace
from may_runner.daemon import footprint, identity, self_check, spending
from may_runner.daemon.dispatch import carry_out, failure, is_quick_answer, note
from may_runner.daemon.upkeep import Upkeep
from may_runner.daemon.watchdog import Watchdog
from may_runner.edge.client import EdgeClient, EdgeDown, EdgeRefused
from may_runner.edge.snapshots import Snapshots
from may_runner.edge.socket import EdgeSocket
from may_runner.edge.spool import Spool
from may_runner.home.folder import Home
from may_runner.home.settings import Settings
from may_runner.registry import FEATURES
from may_schema import PROTOCOL, limits
from may_schema.jobs import Hello, Job, JobKind, Outcome, Poll, PollAnswer, Release, Result, Wait, WaitReason

OWNER_IS_ABOUT_SECONDS = 300
"""How long a CLI waits after the owner's last message, or their last touch of the app."""
_WATCH_SECONDS = 3
GIVE_BACK_EVERY_SECONDS = 120  # Upkeep uses memory too.
_ANSWER_GOES_FIRST_SECONDS = 0.1
_APP_READS_FIRST_SECONDS = 0.02
_ACCOUNT_TROUBLE = {"sign_in", "billing"}
_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class _Slot:
    job: Job
    task: asyncio.Task[Outcome]


class Runner:
    def __init__(self, home: Home, edge: EdgeClient, accounts: Accounts, *, take_over: bool = False) -> None:
        self._home = home
        self._edge = edge
        self._take_over = take_over
        self._boot = secrets.token_hex(8)
        self._rung = asyncio.Event()
        self._socket = EdgeSocket(edge)
        self._spool = Spool(home.runner_state / "spool", edge, on_settled=self._ring_soon)
        record_run = functools.partial(self._spool.add, after_seconds=_ANSWER_GOES_FIRST_SECONDS)
        self._claude = Claude(home, accounts, record=record_run)
        self._services = Services(
            home, edge, self._claude, self._spool.add, FEATURES, Snapshots(edge), self._rung.set
        )
        self._job_types = job_types(FEATURES)
        self._watchdog = Watchdog(home)
        self._upkeep = Upkeep(self._services)
        self._slots: dict[str, _Slot] = {}
        self._latest: dict[JobKind, Job] = {}
        self._seen = home.settings, accounts.fingerprint
        self._waited_seconds = 0
        self._failures = 0
        self._ready_fault = ""
        self._greeted = False
        self._pushed: Settings | None = None
        self._end_waits = False
        self._waiting_for: set[WaitReason] = set()
        self._owner_seen_at: float | None = time.time()  # They may well have just started it.
        self._owner_is_here = asyncio.Event()
        self._notes: set[asyncio.Task[None]] = set()
        self._give_back_at = 0.0

    async def run(self) -> None:
        """Until cancelled, or until the edge refuses this runner."""
        self._spool.resume()
        (self._home.runner_state / "synced").unlink(missing_ok=True)  # A start is a cold one.
        self._claude.clear_up_after_crash()
        listening = asyncio.create_task(self._socket.listen(self._rung.set, self._owner_is_here.set))
        self._start_upkeep()
        try:
            await self._poll_for_ever()
        finally:
            await self._hand_jobs_back()
            listening.cancel()
            await asyncio.gather(listening, return_exceptions=True)

    def _start_upkeep(self) -> None:
        home, upkeep = self._home, self._upkeep
        upkeep.repeat("settings and sign-in", self._watch, 0)
        upkeep.repeat("the waiting CLI", self._get_ready_for_the_owner, 0)
        upkeep.repeat("the doctor", lambda: self_check.answer_if_asked(home, self._claude.accounts), 1)
        upkeep.repeat("the live check", lambda: self_check.try_claude_if_asked(home, self._claude), 1)
        for chore in (spending.SNAPSHOT, *(chore for feature in FEATURES for chore in feature.upkeep)):
            upkeep.add(chore)

    async def _poll_for_ever(self) -> None:
        has_started = False
        while True:
            self._rung.clear()
            try:
                pause = await self._poll()
            except EdgeDown as error:
                if not self._failures:
                    _log.warning("%s Still trying.", error)
                self._failures += 1
                await self._watchdog.edge_failed(str(error))
                pause = min(0.25 * 2 ** min(self._failures, 10), limits.POLL_SECONDS)
            else:
                if self._failures:
                    _log.info("The edge is back.")
                    self._spool.hurry()
                self._failures = 0
            if not has_started:
                has_started = True
                self._home.started_file.touch()
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(pause):  # Python 3.11's wait_for can swallow a Ctrl-C.
                    await self._rung.wait()

    async def _poll(self) -> float:
        """Returns how long nothing more will be due."""
        if not self._greeted:
            await self._say_hello()
        if self._pushed != (settings := self._home.settings):
            await self._edge.push_settings()
            self._pushed = settings
        holding = [*self._slots, *self._spool.fences]
        poll = Poll(
            boot=self._boot,
            wants=self._free_kinds(),
            holding=holding,
            missions=self._ready(),
            end_waits=self._end_waits,
        )
        try:
            answer = await self._edge.post("/api/runner/poll", poll, PollAnswer)
        except EdgeRefused as refusal:
            if refusal.code != "hello_first":
                raise
            self._greeted, self._pushed = False, None
            self._upkeep.forget()
            return 0
        self._end_waits &= not poll.end_waits
        for fence in answer.lost:
            await self._abandon(fence)
        if answer.job:
            self._start(answer.job)
            # Another job may be queued, but asking for it at once would slow the one that the owner awaits.
            return _ANSWER_GOES_FIRST_SECONDS if answer.job.kind == "triage" else 0
        await self._watchdog.edge_answered(answer.cron_silent_seconds)
        is_quiet = self._is_quiet
        if is_quiet:
            await self._keep_a_cli_waiting()
        self._upkeep.polled(answer, is_idle=not holding, is_quiet=is_quiet)
        if answer.next_in_seconds is None and not holding:
            self._waiting_for.clear()
        return min(answer.next_in_seconds or limits.POLL_SECONDS, limits.POLL_SECONDS)

    @property
    def _is_quiet(self) -> bool:
        return not any(slot.job.kind == "triage" for slot in self._slots.values())

    async def _get_ready_for_the_owner(self) -> None:
        await self._owner_is_here.wait()
        self._owner_is_here.clear()
        self._owner_seen_at = time.time()
        if self._is_quiet:
            await self._keep_a_cli_waiting()

    async def _keep_a_cli_waiting(self) -> None:
        # None waits while the owner is asked to sign in, since it would keep the login that failed.
        is_wanted = self._home.settings.triage.keep_ready and not self._waiting_for & _ACCOUNT_TROUBLE
        is_wanted &= self._owner_seen_at is not None
        with contextlib.suppress(Exception):  # The next triage meets the same fault, and reports it.
            for kind, job_type in self._job_types.items():
                if job_type.likely_run:
                    likely = (
                        job_type.likely_run(self._services, self._latest.get(kind)) if is_wanted else None
                    )
                    await self._claude.keep_waiting(likely)

    def _ready(self) -> list[str]:
        """A fault in one feature's files must not keep the owner's messages from being claimed."""
        try:
            names = [
                name for each in self._job_types.values() if each.ready for name in each.ready(self._home)
            ]
        except Exception as error:
            if repr(error) != self._ready_fault:
                _log.exception("Can't tell what is ready to start. %s", error)
            self._ready_fault = repr(error)
            return []
        self._ready_fault = ""
        return names

    async def _say_hello(self) -> None:
        hello = Hello(
            protocol=PROTOCOL,
            home=await identity.home_id(self._home, self._edge),
            boot=self._boot,
            computer=identity.computer_name(),
            holding=self._spool.fences,
        )
        try:
            await self._edge.tell("/api/runner/hello", hello)
        except EdgeRefused as refusal:
            if refusal.code != "other_home" or not (self._take_over or self._home.take_over_file.exists()):
                raise
            # The other home may have issued invoices that this one's books lack.
            write_atomically(self._home.restored_file, "")
            await self._edge.tell("/api/runner/hello", hello.model_copy(update={"take_over": True}))
        self._home.take_over_file.unlink(missing_ok=True)
        self._greeted = True
        _log.info("May is listening.")

    def _free_kinds(self) -> list[JobKind]:
        settings, busy = self._home.settings, Counter(slot.job.kind for slot in self._slots.values())
        return [kind for kind, each in self._job_types.items() if busy[kind] < each.slots(settings)]

    def _start(self, job: Job) -> None:
        _log.info("Job %s: %s began.", job.id, job.kind)
        self._home.reload_settings()
        self._latest[job.kind] = job
        if Work.of(job).is_chat:
            self._owner_seen_at = time.time()
        task = asyncio.create_task(self._work(job))
        self._slots[job.fence] = _Slot(job, task)
        task.add_done_callback(lambda _: self._report(job, task))

    async def _work(self, job: Job) -> Outcome:
        async with power.kept_awake():
            with self._socket.drafts(job) as show:
                claim = Claim(self._services, job, show)
                return await carry_out(self._job_types[job.kind], claim, answer_goes_first=True)

    def _report(self, job: Job, task: asyncio.Task[Outcome]) -> None:
        """The job passes from its slot to the spool in one step, so no poll can leave it out."""
        if self._slots.pop(job.fence, None) is None:
            return
        if task.cancelled():
            outcome: Outcome = Release()
        else:
            outcome = failure(job, error) if (error := task.exception()) else task.result()
        result = Result(fence=job.fence, outcome=outcome)
        self._spool.add(result, Workspace.of(self._home, job).outbox)
        self._give_back_at = 0
        if isinstance(outcome, Wait):
            self._waiting_for.add(outcome.reason)
        if is_quick_answer(job, outcome):
            self._notes.add(noting := asyncio.create_task(self._note_later(job, outcome)))
            noting.add_done_callback(self._notes.discard)

    def _ring_soon(self) -> None:
        """The app reads a result first, before a poll and the next CLI's start make the computer busy."""
        asyncio.get_running_loop().call_later(_APP_READS_FIRST_SECONDS, self._rung.set)

    async def _note_later(self, job: Job, outcome: Outcome) -> None:
        await asyncio.sleep(_ANSWER_GOES_FIRST_SECONDS)
        await note(self._job_types[job.kind], self._home, job, outcome)

    async def _abandon(self, fence: str) -> None:
        if slot := self._slots.pop(fence, None):
            _log.info("Job %s: stopped, since it was cancelled or claimed again.", slot.job.id)
            draft = self._socket.latest_draft(slot.job)
            slot.task.cancel()
            await asyncio.wait([slot.task])
            if draft:
                with contextlib.suppress(EdgeDown, EdgeRefused):  # The poll may have brought a job to start.
                    await self._edge.tell("/api/runner/unfinished", draft)

    async def _watch(self) -> None:
        """Notices as soon as the owner has woken the computer, changed a setting, or signed in."""
        accounts = self._claude.accounts
        if await power.slept_during(_WATCH_SECONDS):
            self._wake_up()
        self._waited_seconds = waited = self._waited_seconds + _WATCH_SECONDS if self._waiting_for else 0
        self._home.reload_settings()
        # Asking the CLI is not free, so after five minutes it is asked less often.
        if self._waiting_for & _ACCOUNT_TROUBLE and (waited < 300 or waited % 30 == 0):
            await accounts.look_again()
        if (now := (self._home.settings, accounts.fingerprint)) != self._seen:
            self._seen = now
            self._end_waits |= bool(self._waiting_for)
            self._rung.set()
        await self._let_go()

    async def _let_go(self) -> None:
        """Of whatever holds memory and is no longer needed."""
        # This goes by the wall clock, since time that the computer slept through counts as quiet.
        if self._owner_seen_at and abs(time.time() - self._owner_seen_at) > OWNER_IS_ABOUT_SECONDS:
            self._owner_seen_at = None
            await self._keep_a_cli_waiting()
        heavy_work.end_unused_helpers()
        if time.monotonic() >= self._give_back_at:
            self._give_back_at = time.monotonic() + GIVE_BACK_EVERY_SECONDS
            footprint.give_back()

    def _wake_up(self) -> None:
        _log.info("The computer woke up.")
        self._failures = min(self._failures, 1)  # The network is back within seconds, so no long pause.
        self._socket.redial()
        self._spool.hurry()
        self._rung.set()

    async def _hand_jobs_back(self) -> None:
        tasks = [slot.task for slot in self._slots.values()]
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
        await asyncio.gather(*self._notes)
        await self._upkeep.close()
        await self._claude.close()
        await self._spool.close(seconds=3)
