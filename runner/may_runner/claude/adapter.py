"""Carries out a run with the Claude CLI."""

import asyncio
import base64
import contextlib
import functools
import hashlib
import logging
import secrets
import uuid
from collections.abc import AsyncIterator, Callable
from dataclasses import replace
from typing import Any

from may_runner.base import late_models, processes

# The SDK declares hundreds of models for MCP, of which a run uses a few.
with late_models.built_at_first_use():
    import claude_agent_sdk as sdk

from may_runner.base.disk import write_atomically
from may_runner.claude.account import Account, Accounts, base_environment, is_bundled
from may_runner.claude.budget import Budget
from may_runner.claude.cli_process import GRACE_SECONDS, CliProcess, fixed_at_start
from may_runner.claude.ledger import Ledger
from may_runner.claude.options import Launch
from may_runner.claude.run import CapReached, LimitReached, PromptTooLong, Run, RunFailed, Unavailable
from may_runner.claude.transcript import AllowanceSpent, Transcript, quoted
from may_runner.claude.waiting import WaitingCli
from may_runner.home.folder import Home
from may_schema.events import NewEvent

_ANSWER_GOES_FIRST_SECONDS = 0.1
_log = logging.getLogger(__name__)


class _SessionGone(Exception):
    """The session that was to be resumed cannot be loaded."""


class Claude:
    def __init__(self, home: Home, accounts: Accounts, record: Callable[[NewEvent], None]) -> None:
        self.accounts = accounts
        self._home = home
        self._record = record
        self._ledger = Ledger(home)
        self._budget = Budget(home, self._ledger)
        self._home_mark = hashlib.sha256(bytes(home.root)).hexdigest()[:12]
        self._closing: set[asyncio.Task[None]] = set()
        self._waiting_cli = WaitingCli(self._close)
        self._account: Account | None = None

    def clear_up_after_crash(self) -> None:
        for run_id in self._ledger.orphaned():
            processes.kill_marked(f"{self._home_mark}-{run_id}")
            self._end(run_id, "killed", None)

    async def close(self) -> None:
        self._waiting_cli.dismiss()
        if self._closing:  # Unlike `gather`, this leaves them running if it is cancelled.
            await asyncio.wait(self._closing)

    async def run(self, run: Run) -> str:
        """The model's last message. Raises RunFailed or Unavailable."""
        while True:
            try:
                async with self._budget.allowance(run) as budget_usd:
                    return await self._launch(run, budget_usd)
            except _SessionGone:
                assert run.session_file
                run.session_file.unlink()
            except PromptTooLong:
                if run.session_file:  # The CLI could not compact it, so it could never be resumed.
                    run.session_file.unlink(missing_ok=True)
                raise
            except AllowanceSpent:
                self._budget.left(run)
                # Neither cap is reached: other runs were holding the rest.
                if not run.session_file:
                    raise CapReached("it used up what was left of today's budget") from None

    async def keep_waiting(self, likely: Run | None) -> None:
        """Keeps a CLI waiting for a run like that one, or none."""
        if likely and not self._account:  # Asking can be slow, and each run does it anyway.
            self._account = await self.accounts.current()
        if likely and self._account and self._account.kind != "none" and is_bundled():
            environment, budget_usd = _environment(self._account, likely), likely.profile.max_usd
            fixed = fixed_at_start(likely, environment, budget_usd), self.accounts.fingerprint
            self._waiting_cli.keep(
                fixed, lambda text: self._start(replace(likely, system_prompt=text), environment, budget_usd)
            )
        else:
            self._waiting_cli.dismiss()

    async def _connect(self, run: Run, budget_usd: float) -> CliProcess:
        self._account = await self.accounts.current()
        if self._account.kind == "none":
            raise Unavailable("sign_in")
        environment = _environment(self._account, run)
        fixed = fixed_at_start(run, environment, budget_usd), self.accounts.fingerprint
        return await self._waiting_cli.take(fixed, run) or self._start(run, environment, budget_usd)

    def _start(self, run: Run, environment: dict[str, str], budget_usd: float) -> CliProcess:
        run_id = secrets.token_hex(8)
        mark, scratch = f"{self._home_mark}-{run_id}", processes.new_scratch()
        return CliProcess(run, Launch(run_id, mark, environment, scratch, budget_usd, *_session(run)))

    async def _launch(self, run: Run, budget_usd: float) -> str:
        cli = await self._connect(run, budget_usd)
        run_id = cli.launch.run_id
        transcript = Transcript(run, functools.partial(self._ledger.estimate, run_id))
        ending = "stopped"
        try:
            self._ledger.start(run_id, run, cli.launch.session)
            answer = await _converse(cli, run, transcript, lambda: self._ledger.is_crowded_out(run_id, run))
            ending = "answered"
            return answer
        except Exception as error:
            ending = error.reason if isinstance(error, Unavailable) else "failed"
            raise
        finally:
            await self._wind_up(cli, transcript, ending)

    async def _wind_up(self, cli: CliProcess, transcript: Transcript, ending: str) -> None:
        try:
            if transcript.began and transcript.result is None:
                await _interrupt(cli.client, transcript)
        finally:
            # A CLI is busy as it leaves, which would hold up a quick answer on its way out.
            is_quick = ending == "answered" and not cli.launch.session
            closing = self._close(cli, _ANSWER_GOES_FIRST_SECONDS if is_quick else 0)
            result = transcript.result
            self._end(cli.launch.run_id, ending, result.total_cost_usd if result else None)
        # A quick answer need not wait. A session must be saved, and its folder still, before either is read.
        if cli.launch.session:
            await asyncio.shield(closing)

    def _close(self, cli: CliProcess, after_seconds: float = 0) -> asyncio.Task[None]:
        self._closing.add(closing := asyncio.create_task(cli.close(after_seconds)))
        closing.add_done_callback(self._closing.discard)
        return closing

    def _end(self, run_id: str, ending: str, session_usd: float | None) -> None:
        row = self._ledger.end(run_id, ending, session_usd)
        if row["cost_usd"] or row["input_tokens"]:
            estimated = " (estimated)" if row["session_usd"] is None else ""
            detail = f"{row['purpose']} on {row['model']}: {ending}, ${row['cost_usd']:.4f}{estimated}"
            _log.info("Job %s: %s", row["job_id"], detail)
            self._record(
                NewEvent(
                    key=run_id,
                    action="run",
                    detail=detail,
                    job_id=row["job_id"] or None,
                    cost_usd=row["cost_usd"],
                    agent=row["agent"] or None,
                )
            )
            for warning in self._budget.warnings(run_id, row["cost_usd"]):
                self._record(warning)


def _environment(account: Account, run: Run) -> dict[str, str]:
    return base_environment() | account.variables | {"TZ": run.work.timezone}


def _session(run: Run) -> tuple[str | None, bool]:
    """Its id, and whether it began in an earlier run."""
    if run.session_file is None:
        return None, False
    existed = run.session_file.exists()
    if not existed:
        write_atomically(run.session_file, str(uuid.uuid4()))
    return run.session_file.read_text("utf-8"), existed


async def _converse(
    cli: CliProcess, run: Run, transcript: Transcript, is_crowded_out: Callable[[], bool]
) -> str:
    client = cli.client
    try:
        async with asyncio.timeout(run.profile.timeout_seconds):
            await cli.started
            await client.query(_with_images(run) if run.images else run.prompt)
            async for message in client.receive_response():
                transcript.follow(message)
                if _ends_in_a_tool_call(message) and is_crowded_out():
                    raise AllowanceSpent  # It resumes with what is really left.
    except AllowanceSpent:
        raise
    except TimeoutError:
        transcript.raise_if_unavailable()
        setting = run.setting("timeout_seconds")
        raise LimitReached(
            f"it ran out of time after {run.profile.timeout_seconds} seconds ({setting})"
        ) from None
    except Exception as error:  # The SDK raises plain Exceptions too.
        if cli.launch.resume and isinstance(error, sdk.ResultError) and not transcript.began:
            raise _SessionGone from None
        raise RunFailed(f"the Claude CLI stopped unexpectedly: {quoted(error)}") from error
    return transcript.answer()


def _ends_in_a_tool_call(message: sdk.Message) -> bool:
    return (
        isinstance(message, sdk.StreamEvent)
        and message.event.get("delta", {}).get("stop_reason") == "tool_use"
    )


async def _with_images(run: Run) -> AsyncIterator[dict[str, Any]]:
    sources = (
        {"type": "base64", "media_type": "image/png", "data": base64.b64encode(path.read_bytes()).decode()}
        for path in run.images
    )
    content = [*({"type": "image", "source": each} for each in sources), {"type": "text", "text": run.prompt}]
    yield {"type": "user", "message": {"role": "user", "content": content}, "parent_tool_use_id": None}


async def _interrupt(client: sdk.ClaudeSDKClient, transcript: Transcript) -> None:
    """Unlike a kill, this makes the CLI report what it has spent."""
    with contextlib.suppress(Exception):
        async with asyncio.timeout(GRACE_SECONDS):
            await client.interrupt()
            async for message in client.receive_response():
                transcript.follow(message)
