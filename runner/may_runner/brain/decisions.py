"""The owner's decisions: a numbered file each, never edited. A later one supersedes an earlier one."""

import functools
import re
from dataclasses import dataclass, field, replace
from pathlib import Path

import yaml

from may_runner.base import front_matter, outline, texts
from may_runner.base.listing import files_under
from may_runner.brain import wreckage
from may_runner.brain.baseline import last_commit_time
from may_runner.brain.store import Draft, Refused
from may_runner.home.folder import Home
from may_runner.home.git import Git

IN_FORCE = "Decisions in force"
_NO_DECISION = re.compile(r"_|(readme|index|(0+-)?template)\.md", re.IGNORECASE)
_NOT_IN_FORCE = ("parked", "undo", "proposed", "draft", "rejected", "deprecated", "superseded")
_IN_FORCE = ("", "decided", "accepted", "active", "adopted", "agreed", "approved", "final", "implemented")
_NOTHING = ("null", "~", "none", "no", "false")
_EVERYONE = frozenset({"all", "everyone", "*"})


@dataclass(frozen=True)
class NewDecision:
    rule: str
    context: str = ""
    cost: str = ""
    applies_to: str = ""
    supersedes: str = ""
    status: str = "decided"
    """A "parked" one waits for the weekly review, and an "undo" only takes another back."""
    broadcast: str = ""


class _Front(front_matter.Fields):
    status: str = ""
    applies_to: front_matter.Words = []
    supersedes: front_matter.Words = []
    broadcast: front_matter.Words = []


@dataclass(frozen=True)
class Decision:
    path: Path
    number: int | None
    text: str
    status: str
    applies_to: list[str]
    supersedes: list[str]
    broadcast: list[str]
    context: str = ""
    cost: str = ""
    quotes: str = ""
    """The words of a decision in an adopted log, which it supersedes."""
    label: str = ""
    superseded_by: str = ""
    doubt: str = ""
    """What is unclear in its front matter. Its words bind all the same."""

    def applies(self, agent: str) -> bool:
        """May has them all, since she must know what binds the others."""
        if not self.applies_to:
            return True
        names = {name.casefold() for name in self.applies_to}
        return (
            agent.casefold() == "may"
            or agent.casefold() in self.broadcast
            or bool(names & {agent.casefold(), *_EVERYONE})
        )

    @functools.cached_property
    def in_a_line(self) -> str:
        scope = f" (for {', '.join(self.applies_to)})" if self.applies_to else ""
        return f"{self.label}{scope}: {self.text}"

    def __str__(self) -> str:
        return f"- {self.in_a_line}"


@dataclass
class Decisions:
    every: list[Decision] = field(default_factory=list)
    unreadable: list[texts.Unreadable] = field(default_factory=list)
    version: object = None
    """It differs once any of their files has changed."""

    @functools.cached_property
    def doubts(self) -> list[str]:
        """For the owner, about those in force."""
        known = {name.casefold() for each in self.every for name in (each.label, each.path.stem)}
        doubts = []
        for each in self.standing("decided"):
            if each.doubt:
                doubts.append(each.doubt)
            doubts += [
                f'{each.path} supersedes "{name}", which is no decision. Give its number, like D3.'
                for name in each.supersedes
                if name not in known
            ]
        return doubts

    def standing(self, status: str, agent: str = "may") -> list[Decision]:
        return [
            each
            for each in self.every
            if each.status == status and not each.superseded_by and each.applies(agent)
        ]


def load(home: Home) -> Decisions:
    """Callers share the result until a file changes, so none may alter it."""
    files = files_under([home.brain / "decisions"], (".md",))
    versions = tuple((name, stat.st_ctime_ns, stat.st_size) for name, stat in files)
    return _load(home.brain, versions, last_commit_time(home))


@functools.lru_cache(maxsize=1)
def _load(brain: Path, versions: tuple[tuple[str, int, int], ...], _commit_time: int) -> Decisions:
    found, read = Decisions(version=versions), []
    for name, *version in versions:
        path = Path(name)
        if _NO_DECISION.match(path.name):
            continue
        try:
            # One that was emptied binds as it was last committed, until the owner accepts the loss.
            if each := _read(path, *version) or _parse(path, Git(brain).text_at("HEAD", path)):
                read.append(each)
        except texts.Unreadable as error:
            found.unreadable.append(error)
    labelled: dict[str, Decision] = {}
    for each in sorted(read, key=lambda each: (each.number or 0, each.path.name)):
        label = each.path.stem if each.number is None else f"D{each.number}"
        while label.casefold() in labelled:  # Two computers gave out the same number.
            label += "b"
        labelled[label.casefold()] = replace(each, label=label)
    successors: dict[str, str] = {}
    for each in reversed(labelled.values()):
        successor = successors.get(each.path.stem.casefold()) or successors.get(each.label.casefold(), "")
        found.every.insert(0, replace(each, superseded_by=successor))
        if each.status in ("decided", "undo", "superseded") and not successor.startswith("undo"):
            said = f"undo {each.label}" if each.status == "undo" else each.label
            successors |= {
                name.casefold(): said for name in each.supersedes if name.casefold() not in successors
            }
    return found


@functools.lru_cache(maxsize=10_000)
def _read(path: Path, *_version: int) -> Decision | None:
    return _parse(path, texts.read(path))


def _parse(path: Path, text: str) -> Decision | None:
    if wreckage.is_blank(text):
        return None
    doubt = ""
    try:
        front, body = front_matter.parse(text, path, _Front)
    except front_matter.Faulty as fault:
        front, body, doubt = _Front(), text, str(fault)
    number = re.match(r"[dD]?(\d{1,6})(?!\d|-\d\d-\d\d)", path.name)
    body = re.sub(r"\A## D\d+, (\S+)\s+\*\*Rule:\*\*", r"\1.", texts.without_comments(body))
    status = texts.slug(front.status).partition("-")[0]
    if status not in (*_IN_FORCE, *_NOT_IN_FORCE, *_NOTHING):
        said = texts.one_line(front.status, 60)
        doubt = f'{path} has the status "{said}". Write decided, parked, proposed or rejected.'
    return Decision(
        path=path,
        number=int(number[1]) if number else None,
        text=" ".join(body.replace("**", "").split()),
        status=status if status in _NOT_IN_FORCE else "decided",
        applies_to=_names(*front.applies_to),
        supersedes=[_as_label(name) for name in _names(*front.supersedes)],
        broadcast=[name.lower() for name in _names(*front.broadcast)],
        context=_field(body, "Context"),
        cost=_field(body, "Cost"),
        quotes=_field(body, "Supersedes"),
        doubt=doubt,
    )


def _field(body: str, name: str) -> str:
    """Written as "**Cost:** ...", or by hand under a heading."""
    labelled = re.search(rf"(?ims)^(?:- )?\**{name}\**:\**(.*?)(?=^(?:- )?\*\*|^#|^\w+:|^$|\Z)", body)
    return texts.one_line(labelled[1] if labelled else outline.section(body, f"^{name}") or "")


def _names(*lists: str) -> list[str]:
    names = (texts.one_line(part) for each in lists for part in re.split(",| and ", each))
    return [name for name in names if name and name.lower() not in _NOTHING]


def record(home: Home, draft: Draft, new: NewDecision, change_id: str) -> str:
    """Returns its label. The id in the file's name makes it its own record of having been made."""
    known = load(home)
    for each in known.every:
        if each.path.stem.endswith(change_id) and not each.superseded_by:
            return each.label
    number, today = 1 + max((each.number or 0 for each in known.every), default=0), home.now().date()
    quoted = new.supersedes if _is_in_adopted_log(home, new.supersedes) else ""
    fields = {
        "applies-to": [name for name in _names(new.applies_to) if name.casefold() not in _EVERYONE],
        "supersedes": [_find(known, name).path.stem for name in _names(new.supersedes) if not quoted],
        "broadcast": _names(new.broadcast),
        "status": new.status,
    }
    parts = {"Rule": new.rule, "Context": new.context, "Cost": new.cost, "Supersedes": quoted}
    lines = (f"**{name}:** {texts.one_line(text)}" for name, text in parts.items() if text.strip())
    body = "\n".join([f"## D{number}, {today}", *lines])
    matter = yaml.safe_dump({name: value for name, value in fields.items() if value}, allow_unicode=True)
    name = f"{number:04}-{texts.slug(new.rule) or 'decision'}-{change_id}.md"
    draft.write(home.brain / "decisions" / name, f"---\n{matter}---\n\n{body}\n")
    return f"D{number}"


def described(home: Home, supersedes: str) -> str:
    """The words of the decisions that it names."""
    if _is_in_adopted_log(home, supersedes):
        return supersedes
    known = load(home)
    return " ".join(_find(known, name).in_a_line for name in _names(supersedes))


def _as_label(name: str) -> str:
    return re.sub(r"^(d|#|adr|decision)?[\s-]*0*(?=\d+b*$)", "d", name.casefold().removesuffix(".md"))


def _is_in_adopted_log(home: Home, words: str) -> bool:
    """Its decisions have no numbers, so one is named by quoting it."""
    log = texts.one_line(texts.read(home.logs / "decisions.md").replace("**", "")).casefold()
    return len(words) > 5 and texts.one_line(words).casefold() in log


def _find(known: Decisions, name: str) -> Decision:
    wanted = _as_label(name)
    for each in known.every:
        if wanted in (each.label.casefold(), each.path.stem.casefold()):
            return each
    raise Refused(f'supersedes: There is no decision "{name}". Give its number, like "D3", or quote it.')
