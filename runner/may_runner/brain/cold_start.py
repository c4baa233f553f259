"""What happens before a session begins: catch up with other computers, repair, and load the bundle."""

from may_runner.base import texts
from may_runner.base.errors import MayError
from may_runner.brain import boot, decisions, git_health, health, missions, sync
from may_runner.brain.boot import Bundle
from may_runner.brain.decisions import Decisions
from may_runner.home import templates
from may_runner.home.folder import Home
from may_runner.home.git import Git, git_remedy


def catch_up(home: Home, *, unless_within_seconds: float = 0, push: bool = False) -> list[str]:
    """Returns what the owner should be told. Nothing that goes wrong here stops a run."""
    return _catch_up(home, unless_within_seconds, push=push)[0]


def _catch_up(home: Home, unless_within_seconds: float, *, push: bool) -> tuple[list[str], Decisions | None]:
    """Also returns the decisions, so that their files, which may be hundreds, are looked at only once."""
    remedy = git_remedy()
    no_git = remedy and templates.render("says/no_git.md", remedy=remedy)
    try:
        # The upkeep that pushes keeps nobody waiting, so it also looks for damage.
        history = git_health.fault(home) if push else git_health.known_fault(home)
        conflict = sync.sync(home, unless_within_seconds=unless_within_seconds, push=push)
        missions.repair(home)
        gone = health.losses(home, decided := decisions.load(home))
    except (MayError, OSError) as error:
        return [f"I couldn't bring my memory up to date. {error}"], None
    return list(dict.fromkeys(filter(None, [no_git, history, conflict, *gone]))), decided


def start(
    home: Home,
    *,
    tokens: int | None = None,
    agent: str = "may",
    without: str = "",
    synced_within_seconds: float = 0,
) -> Bundle:
    faults, decided = _catch_up(home, synced_within_seconds, push=False)
    bundle = boot.load(home, tokens=tokens, agent=agent, without=without, decided=decided)
    bundle.faults[:0] = faults
    return bundle


def describe(home: Home, bundle: Bundle) -> dict[str, object]:
    """The bundle with its figures."""
    tokens, everything = texts.tokens(bundle.text), sum(health.memory_files(home).values()) // 4
    return {
        "text": bundle.text,
        "sha": Git(home.brain).head() or None,
        "tokens": tokens,
        "tokens_to_read_everything": everything,
        "tokens_saved": max(0, everything - tokens),
        "shortened": [part.name for part in bundle.parts if part.is_shortened],
        "faults": bundle.faults,
    }


def introduction(home: Home, bundle: Bundle) -> str:
    """The bundle, for an agent that is not one of May's own runs."""
    return templates.render("prompts/gateway.md", brain=home.brain, **describe(home, bundle))
