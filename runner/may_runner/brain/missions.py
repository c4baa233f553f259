"""What the mission folders in the brain say."""

import contextlib
import functools
import re
from dataclasses import dataclass
from pathlib import Path

from may_runner.base import texts
from may_runner.base.errors import MayError
from may_runner.base.listing import matching, settled_version
from may_runner.brain import spec_file, store
from may_runner.brain.baseline import locked
from may_runner.brain.store import Draft, Origin
from may_runner.home.folder import Home

_UNFINISHED = ("pending", "running")


@dataclass(frozen=True)
class Mission:
    folder: Path
    status: str
    objective: str
    finished_at: float | None
    """When its result reached this computer."""
    needs: list[Path]

    def __str__(self) -> str:
        return f"{self.folder.name} ({self.status}): {self.objective}"


def load(home: Home, faults: list[str]) -> list[Mission]:
    missions = []
    for folder in sorted(matching(home.brain, "missions/*/")):
        spec = f"{folder}mission.json"
        version = settled_version(spec, f"{folder}result.md", folder)
        try:
            if version and version[0]:
                missions.append(_read_once(spec, version))
            elif Path(spec).exists():
                missions.append(_read(Path(spec)))
        except MayError:
            faults.append(f"I can't read `{spec}`. Check that it is JSON, saved as UTF-8.")
    return missions


@functools.lru_cache(maxsize=10_000)
def _read_once(spec: str, _version: object) -> Mission:
    """Every reply looks at every mission, and closed ones pile up for years."""
    return _read(Path(spec))


def _read(spec: Path) -> Mission:
    result = spec.with_name("result.md")
    finished_at = result.stat().st_mtime if result.exists() else None
    return Mission(spec.parent, *spec_file.heading(spec), finished_at, sorted(spec.parent.glob("needs-*.md")))


def repair(home: Home) -> None:
    """For a mission that something other than May has run, and whose status lags behind its result.md."""
    for mission in filter(_lags, load(home, [])):
        # May's own ending writes result.md a moment before the status, so look again under the lock.
        with contextlib.suppress(MayError), locked(home):
            if _lags(_read(mission.folder / "mission.json")):
                _take_status_from_result(home, mission.folder)


def _lags(mission: Mission) -> bool:
    if mission.status not in _UNFINISHED or not mission.finished_at:
        return False
    # One that was set back to pending well after its result is meant to run again.
    return mission.finished_at > (mission.folder / "mission.json").stat().st_mtime - 60


def _take_status_from_result(home: Home, folder: Path) -> None:
    """A result that says "complete" proves nothing, so the most that it earns is a review."""
    claimed = re.search(r"^[#* ]*Status[:* ]+(\w+)", texts.read(folder / "result.md"), re.M | re.I)
    said = claimed[1].lower() if claimed else ""
    status = said if said in ("failed", "blocked", "cancelled") else "review"

    def edit(draft: Draft) -> None:
        spec = folder / "mission.json"
        draft.write(spec, spec_file.with_status(draft.read(spec), status))

    store.change(home, f"Mark {folder.name} as {status}", Origin("its result.md"), edit)
