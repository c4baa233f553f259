"""Health checks, and the report on them."""

import re
from datetime import date
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, AwareDatetime, BaseModel, Field, model_validator

from may_schema import times
from may_schema.fields import Form, Line, RowId, Url
from may_schema.status import Presence

CheckKind = Literal["url", "expiry", "repo", "runner", "ping"]
Health = Literal["green", "unknown", "stale", "yellow", "red"]
"""From best to worst."""


def _repo(typed: str) -> str:
    found = re.fullmatch(
        r"(?:(?:https?://)?(?:www\.)?github\.com/|git@github\.com:)?([\w-]+/(?!\.+/?$)[\w.-]+?)(?:\.git)?/?",
        typed,
        re.ASCII | re.IGNORECASE,
    )
    if not found:
        raise ValueError('Write a GitHub repository, like "owner/name"')
    return found[1]


class NewCheck(Form):
    """It replaces any check of the same name."""

    type: Literal["check"] = "check"
    name: Line
    url: Url | None = None
    expect_status: Annotated[int, Field(ge=200, le=599)] | None = None
    expect_text: Line | None = None
    slow_seconds: Annotated[float, Field(gt=0, le=5)] = 3
    every_minutes: Annotated[int, Field(ge=5, le=1440)] = 5
    expires: times.Day | None = None
    warn_days: Annotated[int, Field(ge=0, le=365)] = 30
    repo: Annotated[str, Field(max_length=200), AfterValidator(_repo)] | None = None
    runner_minutes: Annotated[int, Field(ge=5, le=43_200)] | None = None

    @model_validator(mode="after")
    def _watches_one_thing(self) -> Self:
        if [self.url, self.expires, self.repo, self.runner_minutes].count(None) != 3:
            raise ValueError(
                'Give one of url ("https://example.com"), expires ("2027-02-15"), repo ("owner/name") '
                "or runner_minutes (30)"
            )
        return self

    @property
    def kind(self) -> CheckKind:
        return "url" if self.url else "expiry" if self.expires else "repo" if self.repo else "runner"


class CheckRemoval(Form):
    type: Literal["check_removal"] = "check_removal"
    id: RowId


class Check(BaseModel):
    id: int
    name: str
    kind: CheckKind
    status: Health
    confirmed: bool
    """False while a failure waits for its second reading."""
    detail: str
    source: str
    """What was read."""
    read_at: AwareDatetime | None


class App(Check):
    url: str


class Token(Check):
    expires: date
    days_left: int


class Report(BaseModel):
    """The first six fields are the May Framework's sentinel-latest.json."""

    last_run: AwareDatetime | None
    overall_status: Health
    apps: list[App]
    tokens: list[Token]
    recent_deploys: dict[str, list[str]]
    context_summary: str
    checks: list[Check]
    runner: Presence
    edge: str
    """Whose data this is."""
    as_of: AwareDatetime
    running: bool
    """Whether a round of all checks is under way."""


class Spell(BaseModel):
    """Readings in a row that gave the same status."""

    status: Health
    detail: str
    first_at: AwareDatetime
    last_at: AwareDatetime
    readings: int


class Strips(BaseModel):
    days: list[date]
    """The last 30, the oldest first."""
    checks: dict[int, list[Health]]
    """Each day's worst reading, or "unknown" if it had none."""


class History(BaseModel):
    history: list[Spell]
