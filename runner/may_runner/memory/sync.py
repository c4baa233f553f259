"""Merging with the brain's git remote, if it has one. Whatever fails, both sides keep what they have."""

import contextlib
import logging
import time

from may_runner.disk import write_atomically
from may_runner.home import Home
from may_runner.memory import store
from may_runner.memory.baseline import Baseline, locked
from may_runner.memory.git import Git, GitFailed
from may_runner.memory.secrets import Secrets

_FETCH_SECONDS = 8  # Someone may be waiting for an answer.
_log = logging.getLogger(__name__)


def has_remote(home: Home) -> bool:
    """Without starting git, since this is asked before every run."""
    config = home.brain / ".git/config"
    return b"[remote " in config.read_bytes() if config.is_file() else (home.brain / ".git").is_file()


def sync(home: Home, *, unless_within_seconds: float = 0, push: bool = False) -> str | None:
    """Returns what the owner must do, if anything. Being offline is not that."""
    if not has_remote(home):
        return None
    outcome = home.runner_state / "synced"
    if not (outcome.exists() and 0 <= time.time() - outcome.stat().st_mtime < unless_within_seconds):
        write_atomically(outcome, _sync(home, push=push) or "")
    return outcome.read_text("utf-8") or None


def _sync(home: Home, *, push: bool) -> str | None:
    git = Git(home.brain)
    branch = git.maybe("symbolic-ref", "--short", "HEAD").strip()
    remotes = git.maybe("remote").split() if branch else []
    remote = git.maybe("config", f"branch.{branch}.remote").strip() or "origin"
    if remote not in remotes:
        return None
    theirs = git.maybe("config", f"branch.{branch}.merge").strip() or f"refs/heads/{branch}"
    try:
        git("fetch", "--quiet", remote, seconds=_FETCH_SECONDS)
        tracking = f"{remote}/{theirs.removeprefix('refs/heads/')}"
        if conflict := _merge(home, tracking):
            return conflict
        is_level = git.maybe("rev-list", "--count", f"{tracking}..HEAD").strip() == "0"
        if push and home.settings.memory.push and not is_level:
            git("push", "--quiet", remote, f"HEAD:{theirs}", seconds=30)
    except GitFailed as error:
        _log.warning("The brain was not synced, and is kept here: %s", Secrets(home).removed_from(str(error)))
    return None


def _merge(home: Home, tracking: str) -> str | None:
    baseline = Baseline(home)
    git = baseline.git
    with locked(home):
        if git.maybe("rev-parse", "--verify", "MERGE_HEAD"):
            return f"A merge of yours is unfinished in `{home.brain}`, so I can't sync. Finish or abort it."
        baseline.keep_sound_changes(store.HAND_EDIT)
        if git.maybe("rev-list", "--count", f"HEAD..{tracking}").strip() in ("", "0"):
            return None
        try:
            git("merge", "--no-edit", "--ff", "--no-autostash", tracking)
        except GitFailed as error:
            clashing = ", ".join(git.maybe("diff", "--name-only", "--diff-filter=U").splitlines()[:5])
            with contextlib.suppress(GitFailed):
                git("merge", "--abort")
            why = f"both changed {clashing}" if clashing else str(error)
            return (
                f"I can't merge my brain with {tracking}: {why}. Both versions are kept, and I'm using this "
                f"computer's. To settle it, run `git merge {tracking}` in `{home.brain}`."
            )
    return None
