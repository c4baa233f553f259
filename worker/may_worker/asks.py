"""Questions that wait for the owner's tap. A yes becomes a message of the owner's own."""

import contextlib

from may_schema.jobs import RowId
from may_schema.messages import Ask, AskAnswer, AskKind, Asks
from may_worker import alarm, inbox, messages
from may_worker.edge import DEVICES, RUNNER, Edge
from may_worker.errors import Refusal
from may_worker.gate import TheCaller, TheEdge, api_router
from may_worker.platform import Conflict, Statement
from may_worker.sql import Queries

router = api_router()
_queries = Queries(__file__)


def open_ask(
    edge: Edge, key: str, kind: AskKind, question: str, detail: str, on_yes: inbox.OwnersMessage
) -> list[Statement]:
    """`question` joins the conversation, so it must be May's own words. `detail` never reaches a run."""
    key = f"ask:{key}"
    return [
        _queries("add_ask", key=key, kind=kind, detail=detail, on_yes=on_yes.model_dump_json(), now=edge.now),
        messages.add(edge, key, on_yes.thread, "notice", question, mail_id=on_yes.mail_id),
        _queries("link_message", key=key),
    ]


@router.get("/asks")
async def list_open(edge: TheEdge) -> Asks:
    return Asks(asks=[Ask(**row) for row in await edge.rows(_queries("open_asks"))])


@router.post("/asks/{ask_id}")
async def answer(ask_id: RowId, given: AskAnswer, edge: TheEdge, caller: TheCaller) -> Ask:
    """The first answer stands, and is returned."""
    if caller.is_runner:
        raise Refusal(403, "device_only", "Only a paired device can answer. Use the app.")
    ask = await edge.row(_queries("find_ask", id=ask_id))
    if ask is None:
        raise Refusal(404, "no_ask", f"There is no ask {ask_id}.")
    on_yes = inbox.OwnersMessage.model_validate_json(ask["on_yes"])
    with contextlib.suppress(Conflict):
        await edge.batch(
            _queries(
                "log_answer",
                key=f"answered:{ask['key']}",
                now=edge.now,
                actor=caller.name,
                id=ask_id,
                answer=given.answer,
            ),
            _queries("close_ask", id=ask_id, answer=given.answer),
            *(await inbox.accept(edge, f"yes:{ask['key']}", on_yes) if given.answer == "yes" else []),
        )
    await alarm.arm(edge)
    edge.ring(RUNNER, DEVICES)
    return Ask(**(await edge.rows(_queries("find_ask", id=ask_id)))[0])
