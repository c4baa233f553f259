"""Noticing that a mission's files have changed, at a cost that does not grow with the closed ones."""

import contextlib
import functools
import os
import time
from collections.abc import Iterable
from pathlib import Path

from may_runner.base.listing import matching
from may_runner.brain.baseline import last_commit_time
from may_runner.features.missions import queue
from may_runner.features.missions.mission import Mission
from may_runner.features.missions.queue import Entry
from may_runner.home.folder import Home

_FULL_LOOK_SECONDS = 120


class Watch:
    """May's own writes change a folder's time or make a commit, and either brings a look at every file.

    Between those, only open missions are looked at. A hand edit of a closed one waits for the next full look.
    """

    def __init__(self, home: Home) -> None:
        self._home = home
        self._folders: object = None
        self._looked_at: object = None
        self._times: dict[str, int] = {}
        self._changes = 0
        self._loaded_at = -1
        self._open: list[Entry] = []
        self._watched: list[Path] = []

    def changes(self) -> int:
        """Goes up whenever a file or a setting changes, and each minute while a mission is queued."""
        home = self._home
        folders = _times([home.brain / "missions", home.mission_records])
        period = int(
            time.time() // (60 if any(each.is_queued for each in self._open) else _FULL_LOOK_SECONDS)
        )
        if (now := (folders, last_commit_time(home), period, home.settings)) != self._looked_at:
            times = _times(
                [*matching(home.brain, "missions/*/*.json"), *matching(home.mission_records, "[!.]*")]
            )
            self._changes += times != self._times or bool(self._watched) or folders != self._folders
            self._looked_at, self._folders, self._times = now, folders, times
        else:
            changed = _times(self._watched).items() - self._times.items()
            self._changes += bool(changed)
            self._times |= changed
        return self._changes

    def open_missions(self) -> list[Entry]:
        """The most urgent first."""
        if (changes := self.changes()) != self._loaded_at:
            entries = queue.load(self._home).entries
            self._open = [each for each in entries.values() if not each.is_closed]
            # A folder whose spec is not yet written, or not yet right, is watched like an open mission.
            names = {path.name for path in self._home.brain.glob("missions/*")} - entries.keys()
            missions = [
                *(Mission(self._home, name) for name in names),
                *(each.mission for each in self._open),
            ]
            self._watched = [path for each in missions for path in (each.spec_path, each.record_path)]
            self._loaded_at = changes
        return self._open


@functools.cache
def of(home: Home) -> Watch:
    return Watch(home)


def _times(paths: Iterable[Path | str]) -> dict[str, int]:
    times = {}
    for path in map(str, paths):
        with contextlib.suppress(FileNotFoundError, NotADirectoryError):
            times[path] = os.stat(path).st_mtime_ns  # noqa: PTH116 - Paths are slow to make
    return times
