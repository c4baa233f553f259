"""DAILY.md: its priorities, its date, and rolling it over into the archive."""

import contextlib
import re
from datetime import date

from dateutil import parser

from may_runner.home import Home
from may_runner.memory import outline, store, texts
from may_runner.memory.baseline import locked
from may_runner.memory.store import Draft, Origin

NO_PRIORITIES = "No priorities set."
_NOT_PRIORITIES = "yesterday|done|finished|notes"
_DATE = re.compile(
    r"\d{4}[-/.]\d\d?[-/.]\d\d?|[A-Za-z]{3,9}\.? \d\d?(st|nd|rd|th)?,? \d{4}"
    r"|\d\d?(st|nd|rd|th)? [A-Za-z]{3,9},? \d{4}"
)


def date_in(text: str) -> date | None:
    """Not one like 01/02/2027, which can be read two ways."""
    for found in _DATE.finditer(text):
        with contextlib.suppress(ValueError, OverflowError):
            return parser.parse(found[0]).date()
    return None


def date_of(daily: str) -> date | None:
    return date_in("\n".join(texts.without_comments(daily).split("\n")[:3]))


def priorities(daily: str) -> list[str]:
    """Those that are still open, in their order."""
    text = texts.without_comments(daily)
    if (own := outline.section(text, "priorit")) is not None:
        text = own
    elif past := outline.section(text, f"^({_NOT_PRIORITIES})"):
        text = text.replace(past, "")
    if listed := outline.items(text):
        return [item.text for item in listed if not item.is_done]
    return [
        line.strip()
        for line in text.split("\n")
        if line.strip() not in ("", NO_PRIORITIES) and line[0] != "#"
    ]


def roll_over(home: Home, finished: list[str]) -> None:
    """Open priorities stay. A file that was written ahead for a later day is left alone."""
    path, today = home.brain / "DAILY.md", home.now().date()
    with locked(home):
        old = texts.read(path)
        if (written := date_of(old)) and written >= today:
            return
        if body := re.sub(r"(?m)^#+ ", "### ", texts.without_comments(old)):
            store.log(home, home.logs / "daily-archive.md", f"## {written or f'Before {today}'}\n{body}\n\n")
        carried = "\n".join(f"{number}. {each}" for number, each in enumerate(priorities(old), 1))
        parts = [f"# {today}", f"## Priorities\n{carried or NO_PRIORITIES}"]
        parts += ["\n".join(["## Yesterday", *(f"- {each}" for each in finished)])] if finished else []

        def edit(draft: Draft) -> None:
            if draft.read(path) == old:
                draft.write(path, "\n\n".join(parts) + "\n")

        store.change(home, f"Roll DAILY.md over to {today}", Origin("the Daily brief"), edit)
