"""A calendar invitation, in a few lines."""

from datetime import date, datetime
from typing import Any

import icalendar

_MAX_EVENTS = 20
_METHODS = {"REQUEST": "Invitation", "CANCEL": "Cancelled", "REPLY": "Answer to an invitation"}


def summarise(text: str) -> str:
    calendar = icalendar.Calendar.from_ical(text.encode())
    kind = _METHODS.get(str(calendar.get("method", "")).upper(), "Event")
    events = calendar.walk("vevent")
    more = [f"And {len(events) - _MAX_EVENTS} more events."] if len(events) > _MAX_EVENTS else []
    return "\n\n".join([*(_describe(kind, event) for event in events[:_MAX_EVENTS]), *more])


def _describe(kind: str, event: Any) -> str:
    start, end = (event.decoded(name, None) for name in ("dtstart", "dtend"))
    attendees = event.get("attendee", [])
    facts = {
        kind: event.get("summary", "(no title)"),
        "Starts": start and _moment(start),
        # An all-day event ends on the day after its last.
        "Ends": end and _moment(end if isinstance(end, datetime) else end - date.resolution),
        "Repeats": "rrule" in event and event["rrule"].to_ical().decode(),
        "Where": event.get("location"),
        "Organiser": "organizer" in event and _person(event["organizer"]),
        "Invited": ", ".join(map(_person, attendees if isinstance(attendees, list) else [attendees])),
        "Notes": " ".join(str(event.get("description", "")).split())[:500],
    }
    return "\n".join(f"{label}: {fact}" for label, fact in facts.items() if fact)


def _moment(moment: date) -> str:
    if isinstance(moment, datetime):
        return f"{moment:%A %Y-%m-%d %H:%M} {moment.tzinfo or 'local time'}"
    return f"{moment:%A %Y-%m-%d}, all day"


def _person(person: Any) -> str:
    answer = person.params.get("partstat", "needs-action").lower()
    return str(person).lower().removeprefix("mailto:") + ("" if answer == "needs-action" else f" ({answer})")
