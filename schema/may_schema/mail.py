"""Mail, between the edge and the runner."""

from typing import Literal

from pydantic import AwareDatetime, BaseModel

from may_schema.fields import File

Standing = Literal["owner", "unproven", "staff", "stranger", "automatic"]
"""Whose words a mail holds. "unproven" claims to be the owner's."""


class MailSettings(BaseModel):
    """The part of may.toml that the edge needs. All addresses are in lower case."""

    address: str = ""
    owner_addresses: list[str] = []
    """The main one first."""
    staff: list[str] = []
    forward: dict[str, str] = {}
    app_url: str = ""


class StoredMail(BaseModel):
    file: File
    sender: str
    standing: Standing
    """As far as the headers show. Here "staff" is only a claim."""
    received: AwareDatetime
    is_follow_up: bool
    """Whether it continues a thread that May knows, so that what it quotes is not news."""


class Verdict(BaseModel):
    """What became of a mail at the door."""

    rejected: str | None = None
    forward_to: str | None = None
    is_repeat: bool = False
