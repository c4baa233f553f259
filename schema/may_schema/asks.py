"""What waits on the owner, and what the owner waits for."""

from typing import Literal

from pydantic import AwareDatetime, BaseModel

from may_schema import times
from may_schema.fields import Form, Line, RowId

AskKind = Literal["was_this_you", "proposal", "decision", "change", "task", "follow_up"]
YesOrNo = Literal["yes", "no"]
"""For a task or a follow-up: done, or dropped."""


class Ask(BaseModel):
    id: int
    kind: AskKind
    title: str
    detail: str
    answer: YesOrNo | None


class OpenAsk(Ask):
    since: AwareDatetime
    snoozed_until: AwareDatetime | None
    untrusted: bool
    """Whether the title drew on outside text. The detail always may have."""


class Asks(BaseModel):
    asks: list[OpenAsk]


class NewAsk(Form):
    type: Literal["ask"] = "ask"
    title: Line
    waiting_on: Line | None = None
    """Someone else, which makes it a follow-up rather than the owner's own task."""
    due: times.Moment | None = None


class AskAnswer(Form):
    answer: YesOrNo | Literal["snooze"]
    until: times.Moment | None = None
    """For a snooze. Tomorrow morning if left out."""


class AskChange(AskAnswer):
    type: Literal["ask_change"] = "ask_change"
    id: RowId
