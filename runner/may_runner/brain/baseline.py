"""Each memory file's last good version: its commit in the brain, or a copy for the state folder."""

import contextlib
import hashlib
import logging
import shutil
from collections.abc import Sequence
from pathlib import Path

from may_runner.base import texts
from may_runner.base.disk import replacing, write_atomically
from may_runner.brain import wreckage
from may_runner.brain.rules import CORE_FILES, FACTS, Problem, Rules
from may_runner.home import locks
from may_runner.home.folder import Home
from may_runner.home.git import Git, GitFailed

_LOCK_SECONDS = 90
_HARMLESS = ("lines", "headings")
_log = logging.getLogger(__name__)


def locked(home: Home) -> contextlib.AbstractContextManager[None]:
    """Against every other thread and process of May's. A thread may take it again."""
    too_long = "Something else has been writing to May's memory for too long. Try again."
    return locks.held(
        home.runner_state / "memory.lock", seconds=_LOCK_SECONDS, or_else=too_long, reentrant=True
    )


class Baseline:
    def __init__(self, home: Home) -> None:
        self._home = home
        self.git = Git(home.brain)
        self.rules = Rules(home)

    def copy_of(self, path: Path) -> Path | None:
        """None for a file of the brain."""
        is_state = path.parent in (self._home.state, self._home.logs)
        return self._home.last_good / path.relative_to(self._home.system) if is_state else None

    def text(self, path: Path) -> str:
        copy = self.copy_of(path)
        if copy is None:
            return self.git.text_at("HEAD", path)
        return copy.read_text("utf-8-sig", errors="replace") if copy.exists() else ""

    def texts_of(self, paths: Sequence[Path]) -> dict[Path, str]:
        in_brain = self.git.texts_at("HEAD", [path for path in paths if not self.copy_of(path)])
        return {path: in_brain[path] if path in in_brain else self.text(path) for path in paths}

    def changed(self, among: Sequence[Path] | None = None) -> list[Path]:
        home = self._home
        if among is None:
            kept = (home.system / path.relative_to(home.last_good) for path in home.last_good.glob("*/*.md"))
            state, in_brain = {*home.state.glob("*.md"), *home.logs.glob("*.md"), *kept}, self.git.changed()
        else:
            state = {path for path in among if self.copy_of(path)}
            in_brain = (
                self.git.changed(rest) if (rest := [each for each in among if each not in state]) else []
            )
        return [
            path for path in (*in_brain, *sorted(filter(self._differs, state))) if self.rules.covers(path)
        ]

    def _differs(self, path: Path) -> bool:
        copy = self.copy_of(path)
        assert copy
        if not (path.exists() and copy.exists()):
            return path.exists() != copy.exists()
        return path.stat().st_size != copy.stat().st_size or path.read_bytes() != copy.read_bytes()

    def problems(self, path: Path, before: str | None = None) -> list[Problem]:
        """Those that the file has gained since."""
        if path.parent == self._home.brain and path.name in CORE_FILES and not path.exists():
            return [Problem(path, "missing", "It is gone. `check --fix` brings it back.")]
        if path.exists() and (too_large := self.rules.too_large(path, path.stat().st_size)):
            return [too_large]
        try:
            now = texts.read(path, self.rules.ceiling(path))
        except texts.Unreadable as error:
            return [Problem(path, "unreadable", f"{error.reason[0].upper()}{error.reason[1:]}.")]
        before = self.text(path) if before is None else before
        found = self.rules.broken_by(path, before, now)
        if what := self._wrecked(path, before, now):
            text = f"It {what}. `check --fix` puts back the last good version."
            return [Problem(path, "wrecked", text, what), *(p for p in found if p.rule != "append_only")]
        return found

    def _wrecked(self, path: Path, before: str, now: str) -> str:
        is_facts = path == self._home.brain / FACTS
        if not self.rules.is_lasting(path) or now.startswith(before.rstrip()):
            return ""
        if not path.exists():
            return "is missing" if is_facts else ""
        if self._wreck_mark(path, before).exists():
            return "has lost its earlier lines"
        return wreckage.describe(before, now, is_strict=is_facts or self.rules.is_append_only(path))

    def _wreck_mark(self, path: Path, before: str) -> Path:
        name = hashlib.sha256(f"{path}\0{before}".encode(errors="replace")).hexdigest()[:16]
        return self._home.runner_state / "wrecked" / name

    def mark_if_wrecked(self, path: Path) -> None:
        """Once May has added to an emptied file, it would otherwise pass for a hand edit."""
        if any(each.rule == "wrecked" for each in self.problems(path)):
            write_atomically(self._wreck_mark(path, self.text(path)), "")

    def keep_sound_changes(
        self, message: str, among: Sequence[Path] | None = None, *, meant: Sequence[Path] = ()
    ) -> list[Path]:
        """Returns the files that are wrecked or hold a secret. They stay, but do not become the baseline.

        Those that are `meant` were sound before May's own write, which was checked.
        """
        changed, checked = self.changed(among), set(meant)
        unsound = [
            path
            for path, before in self.texts_of([path for path in changed if path not in checked]).items()
            if any(each.rule not in _HARMLESS for each in self.problems(path, before))
        ]
        self.accept([path for path in changed if path not in unsound], message)
        return unsound

    def accept(self, paths: Sequence[Path], message: str) -> None:
        for path in paths:
            if (copy := self.copy_of(path)) and path.exists():
                with path.open("rb") as source, replacing(copy) as target:
                    shutil.copyfileobj(source, target)
            elif copy:
                copy.unlink(missing_ok=True)
        if in_brain := [path for path in paths if not self.copy_of(path)]:
            try:
                self.git.commit(in_brain, message)
            except GitFailed as error:
                _log.warning("Written, but not committed to the brain's history: %s.", error)

    def put_back(self, path: Path, before: str | None = None) -> Path | None:
        """Returns where the version that it replaces is kept."""
        good, kept = self.text(path) if before is None else before, None
        if before is None and any(each.rule == "wrecked" for each in self.problems(path)):
            mark = self._wreck_mark(path, good)
            good = wreckage.restored(good, texts.read(path))
        else:
            mark = None
        with contextlib.ExitStack() as staged:
            if good:  # It is written first, so that a full disk leaves the file where it is.
                file = staged.enter_context(replacing(path))
                file.write(good.encode())
                file.flush()
            if path.exists():
                name = f"{self._home.now():%Y-%m-%d-%H%M%S-%f}-{path.name}"
                kept = self._home.runner_state / "undone" / name
                kept.parent.mkdir(parents=True, exist_ok=True)
                shutil.move(path, kept)
        if mark:
            mark.unlink(missing_ok=True)
        return kept


def last_commit_time(home: Home) -> int:
    """Without starting git, since this is asked at every poll."""
    log = home.brain / ".git/logs/HEAD"
    return log.stat().st_mtime_ns if log.exists() else 0
