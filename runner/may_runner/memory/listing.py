"""The text files under some folders, and a quick way to tell that none has changed."""

import contextlib
import os
from collections.abc import Iterable
from pathlib import Path


class Listing:
    """Not hidden files, and no links."""

    def __init__(self, folders: Iterable[Path], suffixes: tuple[str, ...]) -> None:
        self.files: dict[str, os.stat_result] = {}
        self._suffixes = suffixes
        self._seen: list[tuple[Path, list[bytes], list[int]]] = []
        for folder in folders:
            self._add(folder)

    def _add(self, folder: Path) -> None:
        names = [b"."]
        times: list[int] = []
        self._seen.append((folder, names, times))
        with contextlib.suppress(OSError):
            times.append(folder.stat().st_ctime_ns)
            for entry in list(os.scandir(folder)):
                if entry.name[0] == "." or entry.name == "node_modules":
                    continue
                if entry.is_dir(follow_symlinks=False):
                    self._add(Path(entry.path))
                elif entry.name.lower().endswith(self._suffixes) and entry.is_file(follow_symlinks=False):
                    with contextlib.suppress(FileNotFoundError):
                        self.files[entry.path] = stat = entry.stat()
                        names.append(os.fsencode(entry.name))
                        times.append(stat.st_ctime_ns)

    def is_current(self) -> bool:
        """By change times, since copying a file can keep its size and its modification time."""
        return all(_change_times(folder, names) == times for folder, names, times in self._seen)


def _change_times(folder: Path, names: list[bytes]) -> list[int]:
    with contextlib.suppress(OSError):
        handle = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
        try:
            return [os.lstat(name, dir_fd=handle).st_ctime_ns for name in names]
        finally:
            os.close(handle)
    return []
