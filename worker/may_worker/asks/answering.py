"""The owner's answer. A yes becomes a message of their own, or makes the change that they were shown."""

import contextlib

from pydantic import TypeAdapter

from may_schema.asks import Ask, AskAnswer, AskChange
from may_schema.changes import Change
from may_schema.fields import RowId
from may_worker import alarm, changes, inbox, plans
from may_worker.asks import book
from may_worker.edge import DEVICES, RUNNER, Edge
from may_worker.gate import TheCaller, TheEdge, api_router
from may_worker.platform import Conflict, Row, Statement
from may_worker.sql import Queries

router = api_router()
_queries = Queries(__file__)


@router.post("/asks/{ask_id}")
async def answer(ask_id: RowId, given: AskAnswer, edge: TheEdge, caller: TheCaller) -> Ask:
    """The first yes or no stands, and is returned."""
    ask = await book.find(edge, ask_id)
    is_consent = book.is_consent(ask, given.answer)
    if is_consent and caller.is_runner:
        raise book.device_only()
    if ask["answer"]:
        return Ask(**ask)
    if given.answer == "snooze":
        await plans.commit(edge, caller, await book.plan_change(edge, AskChange(id=ask_id, **dict(given))))
        return Ask(**ask)
    with contextlib.suppress(Conflict):
        await edge.batch(
            _queries("log_answer", now=edge.now, actor=caller.name, id=ask_id, answer=given.answer),
            book.close(ask, given.answer),
            *(await _on_yes(edge, ask) if is_consent else []),
        )
    await alarm.arm(edge)
    edge.ring(RUNNER, DEVICES)
    return Ask(**await book.find(edge, ask_id))


async def _on_yes(edge: Edge, ask: Row) -> list[Statement]:
    if ask["kind"] == "change":
        change: Change = TypeAdapter(Change).validate_json(ask["on_yes"])
        return (await changes.plan(edge, change, untrusted=False)).statements
    return await inbox.accept(
        edge, f"yes:{ask['key']}", inbox.OwnersMessage.model_validate_json(ask["on_yes"])
    )
