"""The boot bundle: what every run starts with, within a budget of tokens."""

import contextlib
import functools
import json
import re
from dataclasses import dataclass, field, replace
from pathlib import Path

from may_runner.base import outline, texts
from may_runner.brain import decisions, missions
from may_runner.brain.rules import CORE_FILES, FACTS
from may_runner.home import templates
from may_runner.home.folder import Home

_LISTED = 20
_TOKENS_AROUND_A_PART = 60  # Its name, and the pointer to the rest.
_NEWS_DAYS = 2
_LABEL = re.compile(r"\bD\d+b*\b")


@dataclass(frozen=True)
class Part:
    name: str
    path: Path
    text: str
    newest_last: bool = False
    weight: int = 1
    is_shortened: bool = False
    whole: str = ""
    """Its text before it was shortened."""

    @property
    def lines_left_out(self) -> range:
        every, shown = self.whole.count("\n") + 1, self.text.count("\n") + 1 if self.text else 0
        return range(every - shown) if self.newest_last else range(shown, every)

    def within(self, tokens: int) -> "Part":
        if texts.tokens(self.text) <= tokens:
            return self
        data, room = self.text.encode(), max(tokens, 0) * 4
        kept = (data[len(data) - room :] if self.newest_last else data[:room]).decode(errors="ignore")
        # Whole lines only: half a rule can say the opposite.
        kept = kept.partition("\n")[2] if self.newest_last else kept.rpartition("\n")[0]
        return replace(self, text=kept, is_shortened=True, whole=self.text)


@dataclass
class Bundle:
    parts: list[Part] = field(default_factory=list)
    faults: list[str] = field(default_factory=list)
    """What the owner should be told."""
    decided: decisions.Decisions = field(default_factory=decisions.Decisions)

    def add(
        self, name: str, path: Path, text: str | None = None, *, newest_last: bool = False, weight: int = 1
    ) -> None:
        try:
            text = texts.without_comments(texts.read(path)) if text is None else text
        except texts.Unreadable as error:
            return self.note(error)
        return self.parts.append(Part(name, path, text, newest_last, weight)) if text else None

    def note(self, error: texts.Unreadable) -> None:
        self.faults.append(f"I'm working without `{error.path}`, because {error.reason}.")

    def fit(self, tokens: int) -> None:
        """Small parts stay whole, and the large ones share what is left."""
        left, shares = (
            tokens - _TOKENS_AROUND_A_PART * len(self.parts),
            sum(part.weight for part in self.parts),
        )
        for part in sorted(self.parts, key=lambda part: texts.tokens(part.text) / part.weight):
            self.parts[self.parts.index(part)] = fitted = part.within(left * part.weight // shares)
            left, shares = left - texts.tokens(fitted.text), shares - part.weight

    @property
    def text(self) -> str:
        return _rendered(tuple(self.parts))


@functools.lru_cache(maxsize=1)
def _rendered(parts: tuple[Part, ...]) -> str:
    return templates.render("prompts/boot.md", parts=parts)


def load(
    home: Home,
    *,
    tokens: int | None = None,
    agent: str = "may",
    without: str = "",
    decided: decisions.Decisions | None = None,
) -> Bundle:
    """In the May Framework's order, which runs from the most stable file to the least."""
    bundle = Bundle()
    for name in (*CORE_FILES[:4], FACTS, *CORE_FILES[4:]):
        if name != without:
            bundle.add(name, home.brain / name, newest_last=name == FACTS, weight=2)
    if procedures := sorted(home.brain.glob("sop/**/*.md")):
        names = "\n".join(f"- {texts.one_line(str(path.relative_to(home.brain)))}" for path in procedures)
        bundle.add("Procedures: read the one that fits before you start", home.brain / "sop", names)
    decided = bundle.decided = decided or decisions.load(home)
    bundle.add("state/session.md", home.state / "session.md", _session(home, decided))
    for name in ("projects.md", "pending-brief.md"):
        bundle.add(f"state/{name}", home.state / name, newest_last=name == "pending-brief.md")
    bundle.add("logs/decisions.md", home.logs / "decisions.md", newest_last=True, weight=4)
    for error in decided.unreadable[:5]:
        bundle.note(error)
    bundle.faults += [
        f"{doubt} Then run `may-runner check --accept`. Meanwhile I take its words as in force."
        for doubt in decided.doubts[:5]
    ]
    for status, name, weight in (
        ("decided", decisions.IN_FORCE, 8),
        ("parked", "Parked for the weekly review", 1),
    ):
        listed = "\n".join(map(str, decided.standing(status, agent)))
        bundle.add(name, home.brain / "decisions", listed, newest_last=True, weight=weight)
    bundle.add("Missions: open, or lately finished", home.brain / "missions", _missions(home, bundle.faults))
    state, read_at = last_health(home)
    bundle.add("Health", home.sentinel_file, state and f"{state}, when last read at {read_at}.")
    bundle.fit(tokens or home.settings.memory.boot_tokens)
    return bundle


def _session(home: Home, decided: decisions.Decisions) -> str | None:
    """Without its notes of decisions that have since been taken back or superseded."""
    try:
        lines = texts.without_comments(texts.read(home.state / "session.md")).split("\n")
    except texts.Unreadable:
        return None
    past = {each.label for each in decided.every if each.superseded_by}
    dropped = {
        number
        for heading, body in outline.sections(lines)
        if heading.title.casefold() == "decisions made"
        for number in body
        if (label := _LABEL.search(lines[number])) and label[0] in past
    }
    return "\n".join(line for number, line in enumerate(lines) if number not in dropped)


def _missions(home: Home, faults: list[str]) -> str:
    since = home.now().timestamp() - _NEWS_DAYS * 86_400
    lines = []
    for mission in sorted(missions.load(home, faults), key=lambda each: -(each.finished_at or 0)):
        if (mission.finished_at or 0) > since or mission.status not in ("complete", "failed", "cancelled"):
            files = [*(["result.md"] if mission.finished_at else []), *(path.name for path in mission.needs)]
            lines.append(f"- {mission}" + (f" See {', '.join(files)} in its folder." if files else ""))
    return "\n".join(
        lines[:_LISTED] + ([f"- and {len(lines) - _LISTED} more"] if len(lines) > _LISTED else [])
    )


def last_health(home: Home) -> tuple[str, str]:
    """And when, from Sentinel's file. Not its summary, which quotes other people's commit messages."""
    for path in (home.sentinel_file, home.brain / "broker/results/sentinel-latest.json"):
        with contextlib.suppress(texts.Unreadable, ValueError, KeyError, TypeError, AttributeError):
            report = json.loads(texts.read(path))
            if report["last_run"]:
                checks = report.get("checks") or report.get("apps") or []
                trouble = [f"{each['name']} {each['status']}" for each in checks if each["status"] != "green"]
                state = "; ".join([report["overall_status"], *trouble])
                return texts.one_line(state, 500), texts.one_line(report["last_run"], 40)
    return "", ""
