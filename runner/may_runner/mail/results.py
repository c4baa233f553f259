"""What reading a mail or unpacking a file gives."""

from pathlib import Path

from pydantic import BaseModel, Field


class Attachment(BaseModel):
    name: str
    data: bytes | None = Field(default=None, exclude=True, repr=False)
    """None for an attached mail, whose text is in `forwarded`."""


class Reading(BaseModel):
    subject: str = ""
    sender: str = ""
    automatic: bool = False
    text: str = ""
    """The sender's own new words."""
    text_in_doubt: bool = False
    """Whether other people's words may be left in it."""
    quoted: str = ""
    forwarded: str = ""
    """Whole, under its own headers."""
    forwarded_from: str | None = None
    calendar: str = ""
    attachments: list[Attachment] = []
    decorations: int = 0
    """How many of those are a signature's logo or a digital signature."""
    problems: list[str] = []
    """Each finishes the sentence "I couldn't read all of your mail: ..."."""
    whole: str = Field(default="", exclude=True)
    """Headers and body with nothing cut."""
    enclosed_attachments: list[Attachment] = Field(default=[], exclude=True)
    """Those of the mails that are attached to it."""


class Unpacked(BaseModel):
    paths: list[Path] = []
    problems: list[str] = []
