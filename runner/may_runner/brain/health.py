"""Holding the whole of memory to the rules, and undoing what broke them."""

import functools
from pathlib import Path

from may_runner.base import texts
from may_runner.base.listing import files_under
from may_runner.brain import decisions, git_health, store
from may_runner.brain.baseline import Baseline, last_commit_time, locked
from may_runner.brain.customers import books, business
from may_runner.brain.customers.markup import Faulty
from may_runner.brain.rules import CORE_FILES, Problem
from may_runner.brain.store import Origin
from may_runner.home import templates
from may_runner.home.folder import Home, command

_LOSSES = ("append_only", "missing", "wrecked")
_PUT_BACK = "Keep what was written since a file was wrecked\n\nSource: a repair"


def memory_files(home: Home) -> dict[Path, int]:
    """With their sizes."""
    rules = Baseline(home).rules
    found = files_under((home.brain, home.state, home.logs), (".md",))
    return {path: stat.st_size for name, stat in found if rules.covers(path := Path(name))}


def problems(home: Home) -> list[Problem]:
    baseline = Baseline(home)
    with locked(home):
        fault = git_health.fault(home, thorough=True)
        # The state folder has no history but this, by which the next check sees whether a log only grew.
        changed = baseline.changed()
        baseline.keep_sound_changes("", [path for path in changed if baseline.copy_of(path)])
        found = [
            each
            for path, before in baseline.texts_of(changed).items()
            for each in baseline.problems(path, before)
            if each.rule in ("append_only", "wrecked")
        ]
        if fault:
            found.insert(0, Problem(home.brain, "history", fault))
    for path, size in sorted(memory_files(home).items()):
        if too_large := baseline.rules.too_large(path, size):
            found.append(too_large)
            continue
        try:
            found += baseline.rules.problems(path, texts.read(path, size + 10**6))
        except texts.Unreadable:
            found += baseline.problems(path)
    found += [problem for path in lost(home) for problem in baseline.problems(path)]
    return _faulty_records(home) + found


def _faulty_records(home: Home) -> list[Problem]:
    faults = {home.customers / file: fault for file, fault in books.load(home).faults.items()}
    try:
        business.load(home)
    except (Faulty, texts.Unreadable) as fault:
        faults[business.file(home)] = fault
    return [
        Problem(path, "record", f"Line {each.line}: {each.why}. Until that is mended, this file is not used.")
        for path, each in sorted(faults.items())
        if isinstance(each, Faulty)  # One that can't be read at all is reported like any other file.
    ]


def lost(home: Home) -> list[Path]:
    """Core files that the brain's last commit has. One that it never had is no loss."""
    baseline = Baseline(home)
    return [path for name in CORE_FILES if not (path := home.brain / name).exists() and baseline.text(path)]


def losses(home: Home, decided: decisions.Decisions) -> list[str]:
    """For the owner: the files that were emptied, cut off or deleted. git is asked only after a change."""
    files = files_under([home.brain / name for name in ("memory", "sop")], (".md",))
    named = (*(home.brain / name for name in CORE_FILES), home.state / "projects.md")
    kept = home.last_good / "state/projects.md"
    version = (
        last_commit_time(home),
        decided.version,
        *((name, stat.st_ctime_ns, stat.st_size) for name, stat in files),
        *(path.exists() and (path.stat().st_ctime_ns, path.stat().st_size) for path in (*named, kept)),
    )
    return _losses(home, version)


@functools.lru_cache(maxsize=1)
def _losses(home: Home, _version: object) -> list[str]:
    baseline, said = Baseline(home), []
    with locked(home):
        changed = [*baseline.git.changed(), *baseline.changed([home.state / "projects.md"])]
        for path, before in baseline.texts_of(list(filter(baseline.rules.covers, changed))).items():
            if not before and path.exists():  # A new file can have lost nothing.
                continue
            is_decision = path.parent == home.brain / "decisions"
            for problem in baseline.problems(path, before):
                is_gone = problem.rule == "missing" or (is_decision and not path.exists())
                if is_gone or problem.rule == "wrecked":
                    what = problem.subject or "is missing"
                    values = {"what": what, "still_binds": is_decision and what == "is empty"}
                    said.append(templates.render("says/wrecked.md", path=path, command=command, **values))
    return said


def restore(home: Home) -> list[Path]:
    """Puts back the files that were emptied, cut off or deleted, and leaves every other edit."""
    baseline, restored = Baseline(home), []
    with locked(home):
        if paused := git_health.paused(home):
            raise store.Refused(paused)
        for path, before in baseline.texts_of(baseline.changed()).items():
            rules = {each.rule for each in baseline.problems(path, before)}
            if ("wrecked" in rules or (rules and not path.exists())) and before:
                baseline.put_back(path)
                restored.append(path)
        baseline.keep_sound_changes(_PUT_BACK, restored)
    return restored


def repair(home: Home) -> list[str]:
    """What takes no judgement: moving detail out of MEMORY.md, and putting back what was wrecked."""
    baseline, done = Baseline(home), []
    with locked(home):
        if git_health.paused(home):
            return []
        if home.brain.is_dir() and not baseline.git.exists:
            store.start_history(home)
        for problem in problems(home):
            path = problem.path
            if problem.rule == "lines" and path == home.brain / "MEMORY.md":
                done += _shorten_index(home, path)
            elif _is_wrecked(baseline, problem) and baseline.changed([path]) and baseline.text(path):
                kept = baseline.put_back(path)
                baseline.keep_sound_changes(_PUT_BACK, [path])
                done.append(f"{path} is as it was before." + (f" The faulty one is {kept}." if kept else ""))
    return done


def _is_wrecked(baseline: Baseline, problem: Problem) -> bool:
    """A file that is only a little too large has been added to, and wants shortening by hand."""
    if problem.rule == "size":
        return problem.path.stat().st_size > 3 * baseline.rules.ceiling(problem.path)
    return problem.rule in _LOSSES


def _shorten_index(home: Home, path: Path) -> list[str]:
    try:
        origin = Origin("may-runner check")
        store.change(
            home, "Move detail out of MEMORY.md", origin, lambda d: d.write(path, d.read(path) + "\n")
        )
    except store.Refused:
        return []
    return [f"The longest sections of {path} are now topic files under memory/."]


def accept_edits(home: Home) -> list[str]:
    """The owner meant to change or delete these."""
    baseline = Baseline(home)
    with locked(home):
        meant = [
            path
            for path, before in baseline.texts_of(baseline.changed()).items()
            if all(each.rule in _LOSSES for each in baseline.problems(path, before))
        ]
        baseline.accept(meant, store.HAND_EDIT)
    return [f"{path} stays as you left it." for path in meant]
