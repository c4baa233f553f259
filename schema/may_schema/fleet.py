"""The state of each repo that the owner has opted in."""

from typing import Literal

from pydantic import AwareDatetime, BaseModel

Advice = Literal["ship", "review", "merge", "fix", "idle", "unknown"]
Ci = Literal["passing", "failing", "running", "none"]


class Pull(BaseModel):
    number: int
    title: str
    url: str
    is_draft: bool
    ci: Ci | None
    """None if it was not read."""


class RepoCard(BaseModel):
    name: str
    branch: str = ""
    github: str = ""
    ahead: int = 0
    """Commits here that are not pushed."""
    behind: int = 0
    pulls: list[Pull] | None = None
    """None if GitHub was not read, as for `ci`."""
    ci: Ci | None = None
    missions: dict[str, str] = {}
    """The status of each that waits for the owner."""
    stale_branches: list[str] = []
    troubles: list[str] = []
    advice: Advice = "unknown"
    why: str = ""


class Fleet(BaseModel):
    repos: list[RepoCard] = []
    as_of: AwareDatetime | None = None
