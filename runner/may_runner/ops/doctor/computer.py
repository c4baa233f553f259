"""The checks of this computer."""

import asyncio
import contextlib
import shutil
import stat
from collections.abc import Iterator

from may_runner.base import texts
from may_runner.base.errors import MayError
from may_runner.brain import boot, health, sync
from may_runner.claude.account import Accounts
from may_runner.core import packages
from may_runner.core.finding import Finding
from may_runner.daemon import self_check
from may_runner.daemon.self_check import Seen
from may_runner.embedded import database
from may_runner.features.backup import rotation
from may_runner.home import locks
from may_runner.home.folder import Home, command
from may_runner.home.git import Git, git_remedy
from may_runner.ops.backup import create
from may_runner.ops.backup.archive import Archive
from may_runner.ops.service import control
from may_runner.ops.service.managers import manager_for
from may_runner.ops.setup import starter
from may_runner.registry import FEATURES
from may_schema import VERSION
from may_schema.wording import ago, counted, megabytes


def examine(home: Home) -> Iterator[Finding]:
    yield _file_modes(home)
    by_runner = self_check.ask(home)
    yield _runner(home, by_runner)
    here = asyncio.run(self_check.look(home, Accounts(home)))
    seen = by_runner or here
    viewer = by_runner.viewer if by_runner else "this terminal"
    yield _claude(seen, here, viewer)
    yield _sandbox(seen, viewer)
    yield _folders(home, seen, viewer)
    yield _brain(home)
    if not home.settings.edge.url and (lost := database.lost(home)):
        yield Finding("Messages", "problem", "their database is empty or missing", lost)
    yield _disk(home)
    yield _backup(home)
    yield packages.uv_finding()
    for feature in FEATURES:
        for check in feature.checks:
            yield from check(home)


def _file_modes(home: Home) -> Finding:
    if not home.runner_token_file.exists():
        fix = f"Make a new one with `{command('doctor --fix')}`, then deploy again if the edge is hosted."
        return Finding(
            "File modes",
            "problem",
            f"{home.runner_token_file} is missing",
            fix,
            lambda: starter.create_token(home),
        )
    unit = manager_for(home.root).file
    closed_bits = {
        **dict.fromkeys((home.root, home.secrets, *home.secrets.iterdir(), home.edge_state), 0o077),
        **dict.fromkeys((home.settings_file, unit), 0o022),
    }
    modes = {path: stat.S_IMODE(path.stat().st_mode) for path in closed_bits if path.exists()}
    loose = {path: mode for path, mode in modes.items() if mode & closed_bits[path]}

    def close() -> None:
        for path, mode in loose.items():
            path.chmod(mode & ~closed_bits[path])

    if not loose:
        return Finding("File modes", "ok", f"only you can open {home.root} and its secrets")
    return Finding(
        "File modes",
        "problem",
        f"open to others: {', '.join(f'{path} ({mode:o})' for path, mode in loose.items())}",
        f"Close them with `{command('doctor --fix')}`.",
        close,
    )


def _runner(home: Home, seen: Seen | None) -> Finding:
    manager = manager_for(home.root)
    install, restart = (f"`{command(f'service {verb}')}`" for verb in ("install", "restart"))
    if not locks.is_held(home.runner_state):
        if not manager.file.exists():
            return Finding(
                "Runner", "problem", "not running, and not a service", f"Start her with {install}."
            )
        fix = f"{control.last_words(home)} Start her with {install}."
        return Finding(
            "Runner", "problem", f"{manager.file} is not running", fix, lambda: control.install(home)
        )
    if seen is None:
        return Finding("Runner", "problem", "running, but it did not answer", f"Restart her: {restart}.")
    if seen.version != VERSION:
        read = f"running version {seen.version}, while {VERSION} is installed"
        repair = (lambda: control.install(home)) if seen.is_service else None
        return Finding("Runner", "warning", read, f"Restart her: {restart}.", repair)
    if not seen.is_service:
        return Finding(
            "Runner", "warning", "running in a terminal", f"To outlive it, stop her and {install}."
        )
    caveat = manager.caveat()
    return Finding("Runner", "warning" if caveat else "ok", f"running as the service {manager.file}", caveat)


def _claude(seen: Seen, here: Seen, viewer: str) -> Finding:
    if seen.account_kind != "none":
        payer = "your API account pays" if seen.account_kind == "api_key" else "your subscription pays"
        return Finding("Claude", "ok", f"{viewer} uses {seen.account_source}, so {payer}")
    if here.account_kind == "none":
        fix = f"Run `{command('login')}`, with --api-key for a key."
        return Finding("Claude", "problem", f"{viewer} is not signed in", fix)
    login = command("login --api-key" if here.account_kind == "api_key" else "login --token")
    read = f"{viewer} is not signed in, though this terminal has {here.account_source}"
    return Finding("Claude", "problem", read, f"Save it where both find it: `{login}`.")


def _sandbox(seen: Seen, viewer: str) -> Finding:
    unconfined = "opens other people's files without its protection"
    if seen.sandbox_remedy:
        read = f"missing for {viewer}, so May can't make PDF, Word or Excel files"
        read += "" if seen.confines_parsers else f", and {unconfined}"
        return Finding("Sandbox", "warning", read, seen.sandbox_remedy)
    if not seen.confines_parsers:
        remedy = f"Restart May. If that does not help, `{command('logs')}` says why it does not start."
        return Finding("Sandbox", "warning", f"there for {viewer}, but May {unconfined}", remedy)
    return Finding("Sandbox", "ok", f"there for {viewer}")


def _folders(home: Home, seen: Seen, viewer: str) -> Finding:
    if not seen.unreadable:
        return Finding(
            "Folders", "ok", f"{viewer} can read the brain and {counted(len(home.folders), 'folder')}"
        )
    faults = ", ".join(f"{folder} ({reason})" for folder, reason in seen.unreadable.items())
    fix = (
        "Check them in may.toml. macOS keeps a service out of Documents, Desktop, Downloads and other disks."
    )
    return Finding("Folders", "problem", f"{viewer} can't read {faults}", fix)


def _brain(home: Home) -> Finding:
    bundle, problems = boot.load(home), health.problems(home)
    size = f"about {texts.tokens(bundle.text):,} of {home.settings.memory.boot_tokens:,} tokens"
    read = f"every run starts with {counted(len(bundle.parts), 'part')}, {size}"
    if bundle.faults:
        return Finding("Brain", "problem", read, " ".join(bundle.faults))
    if grave := [each for each in problems if each.rule in ("history", "wrecked")]:
        return Finding("Brain", "problem", f"{read}; {grave[0]}", f"See `{command('check')}`.")
    if problems:
        return Finding("Brain", "warning", f"{read}; {problems[0]}", f"See `{command('check')}`.")
    if not bundle.parts:
        fix = f"Add the starter files with `{command('init')}`."
        return Finding("Brain", "warning", read, fix, lambda: starter.create_home(home.root))
    if unchosen := sync.unchosen_push(home):
        return Finding("Brain", "warning", f"{read}; it is not pushed", unchosen)
    if shortened := ", ".join(part.name for part in bundle.parts if part.is_shortened):
        fix = f"Runs get only part of {shortened}. Shorten them, or raise memory.boot_tokens in may.toml."
        return Finding("Brain", "warning", read, fix)
    if not Git(home.brain).head():
        fix = git_remedy() or "It begins with the next thing that she remembers."
        return Finding("Brain", "warning", f"{read}; it has no git history, so nothing can be undone", fix)
    return Finding("Brain", "ok", read)


def _disk(home: Home) -> Finding:
    free = shutil.disk_usage(home.root).free
    read = f"{megabytes(free)} free at {home.root}"
    if free > 1e9:
        return Finding("Disk", "ok", read)
    fix = f"Make room. Finished jobs in {home.work} can go."
    return Finding("Disk", "problem" if free < 1e8 else "warning", read, fix)


def _backup(home: Home) -> Finding:
    def repair() -> None:
        asyncio.run(create.make(home, rotation.todays(home)))

    latest = next(reversed(rotation.existing(home)), None)
    age = rotation.seconds_without(home) if latest or home.runner_token_file.exists() else 0
    read = f"{latest}, made {ago(age)}" if latest else f"none yet in {home.backups}"
    fix = f"Make one with `{command('backup')}`."
    if age > 3 * rotation.DAY_SECONDS:
        return Finding("Backup", "warning", read, fix, repair)
    if not latest:
        return Finding("Backup", "ok", f"{read}; the first comes within a day")
    try:
        with contextlib.closing(Archive(latest)) as archive:
            archive.verify()
    except MayError:
        return Finding("Backup", "problem", f"{read}, is damaged", fix, repair)
    if (edge := archive.manifest.edge) and home.settings.edge.url:
        read += (
            f"; the edge held {megabytes(edge.row_bytes)} of rows and {megabytes(edge.file_bytes)} of files"
        )
        if edge.row_bytes > 400e6 or edge.file_bytes > 900e6:
            fix = "The free plan holds 500 MB and 1,000 MB. Lower backup.database_mb or backup.files_mb."
            return Finding("Backup", "warning", read, fix)
    return Finding("Backup", "ok", read)
