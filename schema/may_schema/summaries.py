"""What the runner leaves on the edge, to be shown while the computer is off."""

from typing import Annotated

from pydantic import AwareDatetime, BaseModel, Field


class Summary(BaseModel):
    title: str
    text: Annotated[str, Field(max_length=4000)]
    written: AwareDatetime


class Summaries(BaseModel):
    brief: Summary | None = None
    others: Annotated[list[Summary], Field(max_length=10)] = []
