"""What a run really did. It comes from the tool calls, since the model could misstate it."""

from typing import Annotated, Literal

from pydantic import BaseModel, Field

from may_schema.wording import escaped

DeedKind = Literal["remembered", "decided", "noted", "edited", "undone", "arranged"]


class Deed(BaseModel):
    kind: DeedKind
    text: Annotated[str, Field(max_length=5000)]
    undo: Annotated[str, Field(pattern=r"^[0-9a-f]{8}$")] | None = None
    """The id to give `/undo`."""


def footer(deeds: list[Deed]) -> str:
    """What was set on the edge is also in a reply's text, so that a push or a script has it too."""
    return "".join(f"\n\n{escaped(deed.text)}" for deed in deeds if deed.kind == "arranged")
