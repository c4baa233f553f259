"""Notifications."""

from typing import Annotated

from pydantic import AwareDatetime, BaseModel, Field


class Notification(BaseModel):
    title: Annotated[str, Field(min_length=1, max_length=200)]
    body: Annotated[str, Field(max_length=3000)] = ""


class SubscriptionKeys(BaseModel):
    p256dh: Annotated[str, Field(max_length=100)]
    auth: Annotated[str, Field(max_length=100)]


class Subscription(BaseModel):
    """As a browser's PushSubscription gives it."""

    endpoint: Annotated[str, Field(max_length=2000)]
    keys: SubscriptionKeys


class PushDevice(BaseModel):
    name: str
    is_this_one: bool
    reached_at: AwareDatetime | None
    error: str | None


class PushState(BaseModel):
    public_key: str
    devices: list[PushDevice]
