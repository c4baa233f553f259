"""What the running runner can see. Under launchd that differs from what a terminal sees."""

import asyncio
import contextlib
import logging
import os
import time
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel, ValidationError

from may_runner.base import confinement
from may_runner.base.disk import write_atomically
from may_runner.base.environment import LOG_VARIABLE
from may_runner.base.errors import MayError
from may_runner.claude.account import Accounts
from may_runner.claude.run import Runs
from may_runner.claude.sandbox_check import sandbox_remedy
from may_runner.daemon.claude_trial import ClaudeTrial, try_claude
from may_runner.home import locks
from may_runner.home.folder import Home
from may_schema import VERSION

_PATIENCE_SECONDS = 40  # A locked keychain takes 20.
_Answer = TypeVar("_Answer", bound=BaseModel)
_log = logging.getLogger(__name__)


class Seen(BaseModel):
    version: str
    is_service: bool
    account_kind: str
    account_source: str
    sandbox_remedy: str | None
    confines_parsers: bool = True
    """A runner that has not been restarted since an upgrade does not say."""
    unreadable: dict[str, str]
    """The reason, by folder."""

    @property
    def viewer(self) -> str:
        return "the service" if self.is_service else "the May that is running"


async def look(home: Home, accounts: Accounts) -> Seen:
    await accounts.look_again()
    account = await accounts.current()
    return Seen(
        version=VERSION,
        is_service=LOG_VARIABLE in os.environ,
        account_kind=account.kind,
        account_source=account.source,
        sandbox_remedy=await asyncio.to_thread(sandbox_remedy),
        confines_parsers=await asyncio.to_thread(confinement.is_available),
        unreadable=await asyncio.to_thread(_unreadable, home),
    )


def _unreadable(home: Home) -> dict[str, str]:
    faults = {}
    for folder in (home.brain, *home.folders, *([home.backups] if home.backups.exists() else [])):
        try:
            os.scandir(folder).close()
        except OSError as error:
            faults[str(folder)] = str(error.strerror)
    return faults


def _files(home: Home, question: str) -> tuple[Path, Path]:
    return home.runner_state / f"{question}.request", home.runner_state / f"{question}.json"


async def answer_if_asked(home: Home, accounts: Accounts) -> None:
    await _answer(home, "self-check", lambda: look(home, accounts))


async def try_claude_if_asked(home: Home, claude: Runs) -> None:
    await _answer(home, "claude-trial", lambda: try_claude(home, claude))


async def _answer(home: Home, question: str, find_out: Callable[[], Awaitable[BaseModel]]) -> None:
    request, answer = _files(home, question)
    try:
        if request.exists():
            request.unlink()
            home.reload_settings()  # The doctor has read them as they are now.
            write_atomically(answer, (await find_out()).model_dump_json())
    except (OSError, MayError) as error:
        _log.warning("Can't answer the doctor. %s", error)


def ask(home: Home) -> Seen | None:
    """None if no runner is running, or it does not answer."""
    return _ask(home, "self-check", Seen, _PATIENCE_SECONDS)


def ask_for_a_trial(home: Home) -> ClaudeTrial | None:
    return _ask(home, "claude-trial", ClaudeTrial, _PATIENCE_SECONDS + home.settings.triage.timeout_seconds)


def _ask(home: Home, question: str, model: type[_Answer], seconds: float) -> _Answer | None:
    request, answer = _files(home, question)
    answer.unlink(missing_ok=True)
    deadline = time.monotonic() + seconds
    if locks.is_held(home.runner_state):
        request.touch()
    try:
        while time.monotonic() < deadline and locks.is_held(home.runner_state):
            with contextlib.suppress(FileNotFoundError, ValidationError):
                return model.model_validate_json(answer.read_bytes())
            time.sleep(0.2)
    finally:
        request.unlink(missing_ok=True)  # A later start must not pay for a run that nobody waits for.
    return None
