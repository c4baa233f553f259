"""What runs add to the brain. Nothing here changes or removes what is already written.

Each entry carries a key made of its job and its words. The entry is thereby its own record of
having been made: no crash can come between doing a thing and noting that it was done.
"""

import hashlib
import re
from datetime import datetime
from pathlib import Path

from may_runner import disk
from may_runner.home import Home


def entry_key(job_key: str, words: str) -> str:
    return f"{job_key}-{hashlib.sha256(_one_line(words).casefold().encode()).hexdigest()[:8]}"


class Notebook:
    def __init__(self, home: Home) -> None:
        self.facts = home.brain / "memory/remembered.md"
        self.decisions = home.brain / "decisions"
        # Outside the brain, so that searching the brain never counts as reading outside text.
        self.untrusted_notes = home.system / "untrusted-notes"
        self._today = datetime.now(home.settings.owner.zone).date()

    def remember(self, key: str, fact: str) -> Path:
        written = _read(self.facts) if self.facts.exists() else ""
        if _mark(key) not in written:
            lead = "# Remembered\n\n" if not written else "" if written.endswith("\n") else "\n"
            disk.append(self.facts, f"{lead}- {self._today}: {_one_line(fact)} {_mark(key)}\n")
        return self.facts

    def record_decision(self, key: str, decision: str, context: str) -> Path:
        paths = sorted(self.decisions.glob("*.md"))
        if recorded := next((path for path in paths if _mark(key) in _read(path)), None):
            return recorded
        number = 1 + max(
            (int(found[0]) for path in paths if (found := re.match(r"\d+", path.name))), default=0
        )
        slug = "-".join(re.findall(r"[^\W_]+", decision.lower())[:6])[:50] or "decision"
        text = f"## D{number}, {self._today}\n**Decision:** {_one_line(decision)} {_mark(key)}\n"
        path = self.decisions / f"{number:04}-{slug}.md"
        disk.write_atomically(
            path, text + (f"**Context:** {_one_line(context)}\n" if context.strip() else "")
        )
        return path

    def note_untrusted(self, key: str, words: str, source: str) -> Path:
        """Kept apart, and never loaded unasked: outside text must not become May's own belief."""
        path = self.untrusted_notes / f"{self._today}-{key}.md"
        if not any(self.untrusted_notes.glob(f"*-{key}.md")):
            front_matter = f"---\nuntrusted: true\nsource: {source}\n---\n"
            disk.write_atomically(path, f"{front_matter}{_one_line(words)} {_mark(key)}\n")
        return path

    def entries_by(self, job_key: str) -> list[str]:
        paths = [self.facts, *self.decisions.glob("*.md"), *self.untrusted_notes.glob(f"*-{job_key}-*.md")]
        lines = (line for path in paths if path.exists() for line in _read(path).splitlines())
        mark = f" <!-- {job_key}-"
        return [line.partition(mark)[0].removeprefix("- ") for line in lines if mark in line]


def _mark(key: str) -> str:
    return f"<!-- {key} -->"


def _one_line(text: str) -> str:
    """An entry can then neither pose as another nor hide in a comment."""
    return " ".join(text.split()).replace("<!--", "&lt;!--")


def _read(path: Path) -> str:
    return path.read_text("utf-8-sig", errors="replace")
