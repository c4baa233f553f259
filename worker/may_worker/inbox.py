"""Taking a message in. It is stored together with the job that owes it an answer."""

import secrets

from may_schema import limits
from may_schema.messages import Message, NewMessage
from may_worker import commands, messages
from may_worker.edge import DEVICES, RUNNER, Edge, to_ms
from may_worker.errors import Refusal
from may_worker.gate import Caller, TheCaller, TheEdge, api_router, require_runner
from may_worker.platform import Conflict, Statement
from may_worker.sql import Queries

_LATE_AFTER_MS = 25_000
_MAX_PER_MINUTE = 600

router = api_router()
_queries = Queries(__file__)


def queue_triage(edge: Edge, thread: str) -> Statement:
    """Does nothing if no message waits, or if the thread has an open triage to take it."""
    return _queries("queue_triage", thread=thread, now=edge.now)


@router.post("/message")
async def post_message(new: NewMessage, edge: TheEdge, caller: TheCaller) -> Message:
    if new.role == "may":
        await require_runner(caller)
    await _check(edge, new)
    key = messages.CLIENT_KEY + (new.client_id or secrets.token_hex(16))
    try:
        await edge.batch(messages.open_thread(edge, new.thread), *await _statements(edge, key, new, caller))
    except Conflict:
        pass  # A repeat; the first one stands.
    else:
        edge.ring(RUNNER, DEVICES)
    await edge.platform.alarm.ring_by(edge.now + _LATE_AFTER_MS)

    stored = await messages.find(edge, key)
    if stored is None or stored.content != new.content:
        raise Refusal(409, "client_id_taken", "Another message has that client_id. Give each its own.")
    return stored


async def _check(edge: Edge, new: NewMessage) -> None:
    if (size := len(new.content.encode())) > limits.MESSAGE_BYTES:
        text = f"The message is {size:,} bytes and the limit is 100 KB. Send it in parts."
        raise Refusal(413, "too_large", text)
    if not new.content.strip():
        raise Refusal(422, "invalid", "content: The message is empty. Write something first.")
    if await edge.row(_queries("flooded", count=_MAX_PER_MINUTE, since=edge.now - 60_000)):
        text = f"More than {_MAX_PER_MINUTE} messages in a minute. Wait a minute and send it again."
        raise Refusal(429, "too_fast", text)


async def _statements(edge: Edge, key: str, new: NewMessage, caller: Caller) -> list[Statement]:
    stored = messages.add(
        edge,
        key,
        new.thread,
        "reply" if new.role == "may" else "message",
        new.content,
        channel="cli" if caller.is_runner else "pwa",
        sent_at=max(0, min(to_ms(new.ts), edge.now)) if new.ts else None,
        late_at=None if new.role == "may" else edge.now + _LATE_AFTER_MS,
    )
    if new.role == "may":
        return [stored]
    if command := commands.find(new.content):
        return [stored, *await command(commands.Call(edge, key, new.thread))]
    return [stored, _queries("end_triage_wait", thread=new.thread), queue_triage(edge, new.thread)]
