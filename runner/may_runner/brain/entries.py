"""Memory as a list of single things, which the app can show and the owner can correct one at a time."""

import contextlib
import hashlib
import re
from collections.abc import Iterator
from pathlib import Path

from may_runner.base import texts
from may_runner.base.listing import files_under
from may_runner.brain import change_log, decisions
from may_runner.brain.facts import sentences
from may_runner.brain.rules import FACTS
from may_runner.home.folder import Home
from may_runner.home.secrets import Secrets
from may_schema.summaries import MemoryChange, MemoryCopy, Remembered

_BYTES_PER_KIND = 150_000
_NOTES_READ = 300
_CHANGES_SHOWN = 100
_DATE = re.compile(r"- (\d{4}-\d\d-\d\d): ")
# Brains from before the welcome still have this in MEMORY.md. It is no fact.
_OLD_STARTER_LINE = "If nothing here or below says what the business does, ask once, when it fits."


def facts(home: Home) -> Iterator[Remembered]:
    """A sentence each, so that one can be corrected without its neighbour. The newest come first."""
    topics = sorted(set(home.brain.glob("memory/**/*.md")) - {home.brain / FACTS})
    for path in (home.brain / FACTS, home.brain / "USER.md", home.brain / "MEMORY.md", *topics):
        text, source = _read(path), path.relative_to(home.brain).as_posix()
        found = [(text.rfind("\n", 0, at) + 1, said, is_live) for at, said, is_live in sentences(text)]
        if source == FACTS:
            found.sort(key=lambda each: -each[0])
        for line_start, said, is_in_force in found:
            # What ends in a colon leads into a list, or is a blank to fill in.
            if not (said.rstrip("*").endswith(":") or said == _OLD_STARTER_LINE):
                dated = _DATE.match(text, line_start)
                yield Remembered(
                    id=hashlib.sha256((said if is_in_force else f"~~{said}").encode()).hexdigest()[:8],
                    kind="fact",
                    text=said,
                    source=dated[1] if dated else source,
                    state="" if is_in_force else "superseded",
                )


def _decisions(home: Home) -> Iterator[Remembered]:
    for each in reversed(decisions.load(home).every):
        state = "" if each.status == "decided" else each.status
        if each.superseded_by:
            state = (
                "taken back"
                if each.superseded_by.startswith("undo")
                else f"superseded by {each.superseded_by}"
            )
        if each.status != "undo":
            yield Remembered(id=each.label, kind="decision", text=each.text, source=each.label, state=state)


def _note_files(home: Home) -> list[str]:
    found = sorted(files_under([home.brain / "notes"], (".md",)), key=lambda each: -each[1].st_mtime)
    return [name for name, _ in found]


def _notes(names: list[str]) -> Iterator[Remembered]:
    for path in map(Path, names):
        text = _read(path)
        title, _, body = text.partition("\n") if text.startswith("# ") else (path.stem, "", text)
        yield Remembered(id=texts.slug(path.stem), kind="note", text=body.strip(), source=title.lstrip("# "))


def _read(path: Path) -> str:
    with contextlib.suppress(texts.Unreadable):
        return texts.without_comments(texts.read(path))
    return ""


def find(home: Home, wanted: str) -> Remembered | None:
    kinds = (_decisions(home), facts(home), _notes(_note_files(home)[:_NOTES_READ]))
    return next((each for kind in kinds for each in kind if each.id.casefold() == wanted.casefold()), None)


def copy(home: Home) -> MemoryCopy:
    """The newest of each kind that fit."""
    secrets, note_files = Secrets(home), _note_files(home)
    made = MemoryCopy(left_out=len(note_files[_NOTES_READ:]), as_of=home.now())
    for kind in (facts(home), _decisions(home), _notes(note_files[:_NOTES_READ])):
        room = _BYTES_PER_KIND
        for item in kind:
            if room < 0:
                made.left_out += 1
                continue
            item.text = secrets.removed_from(item.text[:4000]) + ("…" if len(item.text) > 4000 else "")
            room -= len(item.model_dump_json().encode())
            made.items.append(item)
    made.history = [MemoryChange(**each._asdict()) for each in change_log.history(home, _CHANGES_SHOWN)]
    return made
