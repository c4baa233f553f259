"""The text files under some folders, and a quick way to tell that none has changed."""

import contextlib
import glob
import os
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

_COARSEST_CLOCK_SECONDS = 2


def files_under(folders: Iterable[Path], suffixes: tuple[str, ...]) -> Iterator[tuple[str, os.stat_result]]:
    """Not hidden ones, and no links."""
    for folder in folders:
        with contextlib.suppress(OSError):
            for entry in list(os.scandir(folder)):
                if entry.name[0] == "." or entry.name == "node_modules":
                    continue
                if entry.is_dir(follow_symlinks=False):
                    yield from files_under([Path(entry.path)], suffixes)
                elif entry.name.lower().endswith(suffixes) and entry.is_file(follow_symlinks=False):
                    try:  # `suppress` would take nearly as long as the call.
                        yield entry.path, entry.stat()
                    except FileNotFoundError:
                        continue


def matching(folder: Path, pattern: str) -> list[str]:
    """Like `Path.glob`, which spends most of its time on making Paths."""
    return glob.glob(f"{glob.escape(str(folder))}/{pattern}", include_hidden=True)  # noqa: PTH207


def settled_version(*paths: str) -> tuple[int, ...] | None:
    """Their change times, with 0 for one that is missing.

    None if a change is so new that the next one could be given the same time.
    """
    times = []
    for path in paths:
        try:
            times.append(os.stat(path).st_ctime_ns)  # noqa: PTH116 - making a Path takes longer than this
        except OSError:
            times.append(0)
    return tuple(times) if max(times) / 10**9 < time.time() - _COARSEST_CLOCK_SECONDS else None


class Watch:
    """From its making on. It goes by change times, since a copy can keep a file's modification time."""

    def __init__(self, folders: Iterable[Path]) -> None:
        self._existed = {folder: folder.exists() for folder in folders}
        self._stamp = tempfile.NamedTemporaryFile()  # noqa: SIM115 - it lives as long as this does
        os.utime(self._stamp.name, (time.time() - _COARSEST_CLOCK_SECONDS,) * 2)

    def begin_look(self) -> Callable[[], bool]:
        """Returns a way to learn that nothing has changed. `find` looks meanwhile, on another core."""
        if any(folder.exists() != existed for folder, existed in self._existed.items()):
            return lambda: False
        skipped = ("(", "-name", ".*", "-o", "-name", "node_modules", "-o", "-name", "*.jsonl", ")", "-prune")
        folders = [folder for folder, existed in self._existed.items() if existed]
        if not folders or any(folder.name.startswith(".") for folder in folders):  # It would be skipped.
            return lambda: False
        try:
            looking = subprocess.Popen(
                ["find", *folders, *skipped, "-o", "-cnewer", self._stamp.name, "-print"],
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                env=os.environ | {"LC_ALL": "C"},  # Names are matched sooner as bytes.
            )
        except OSError:
            return lambda: False
        return lambda: not looking.communicate()[0] and looking.returncode == 0
