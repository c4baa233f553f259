"""Reminders and routines."""

import itertools
from datetime import UTC, datetime, timedelta
from typing import Annotated, Literal, Self

from pydantic import AwareDatetime, BaseModel, Field, model_validator

from may_schema import times
from may_schema.fields import Form, RowId

ScheduleKind = Literal["reminder", "routine"]
ScheduleAction = Literal["pause", "resume", "delete"]


class NewSchedule(Form):
    type: Literal["schedule"] = "schedule"
    kind: ScheduleKind = "reminder"
    text: Annotated[str, Field(min_length=1, max_length=2000)]
    at: times.Moment | None = None
    cron: times.Cron | None = None

    @model_validator(mode="after")
    def _has_one_time(self) -> Self:
        if (self.at is None) == (self.cron is None):
            raise ValueError('Give either at, like "2027-01-08 09:00", or cron, like "0 9 * * MON"')
        if self.cron and self.kind == "routine":
            sample = itertools.islice(times.firings(self.cron, datetime(2001, 1, 1, tzinfo=UTC)), 10)
            if any(later - sooner < timedelta(minutes=15) for sooner, later in itertools.pairwise(sample)):
                raise ValueError('cron: A routine costs a run, so it may repeat at most like "*/15 * * * *"')
        return self


class ScheduleChange(Form):
    type: Literal["schedule_change"] = "schedule_change"
    id: RowId
    action: ScheduleAction


class Schedule(BaseModel):
    id: int
    kind: ScheduleKind
    text: str
    cron: str | None
    paused: bool
    next_at: AwareDatetime | None
    when: str
    """In words."""
    untrusted: bool


class Schedules(BaseModel):
    schedules: list[Schedule]
