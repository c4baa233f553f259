"""The outbox. A delivery is written in the batch of its cause, and sent at least once."""

import contextlib

from may_worker import messages
from may_worker.edge import DEVICES, Edge
from may_worker.mail import outbound
from may_worker.platform import Conflict, Row, Statement
from may_worker.sql import Queries

_PER_TICK = 3
_SENDING_MS = 120_000
_RETRY_AFTER_SECONDS = (15, 60, 300, 1800, 2 * 3600, 6 * 3600, 12 * 3600)
_MAILS_PER_THREAD_AND_HOUR = 12
_MAILS_PER_HOUR = 60

_queries = Queries(__file__)


def queue(message_key: str, *, is_acknowledgement: bool = False, mail_id: int | None = None) -> Statement:
    """Mails one of May's messages, if it concerns a mail of the owner's. A mail gets one acknowledgement."""
    return _queries("queue_mail", key=message_key, is_acknowledgement=is_acknowledgement, mail_id=mail_id)


async def send_due(edge: Edge) -> None:
    for _ in range(_PER_TICK):
        delivery = await edge.row(_queries("claim", now=edge.now, until=edge.now + _SENDING_MS))
        if delivery is None:
            return
        await _send(edge, delivery)
        edge.ring(DEVICES)


async def _send(edge: Edge, delivery: Row) -> None:
    (mail,) = await edge.rows(_queries("answered_mail", id=delivery["mail_id"], since=edge.now - 3_600_000))
    if mail["sent_in_thread"] >= _MAILS_PER_THREAD_AND_HOUR or mail["sent_in_all"] >= _MAILS_PER_HOUR:
        why = "I have sent so many in the last hour that it looks like a mail loop"
        return await _failed(edge, delivery, mail, why, give_up=True)
    (message,) = await messages.load(edge, [delivery["message_id"]])
    try:
        outgoing = await outbound.compose(edge, message, mail, to_main_address=delivery["tries"] > 2)
        sent_id = await edge.platform.mailer.send(outgoing)
    except Exception as error:  # Each host raises its own kinds.
        why = "`" + " ".join(str(error).replace("`", "'").split())[:300] + "`"
        return await _failed(edge, delivery, mail, why, give_up=delivery["tries"] > len(_RETRY_AFTER_SECONDS))
    await edge.batch(_queries("sent", id=delivery["id"], now=edge.now, sent_id=f"<{sent_id.strip('<>')}>"))
    return None


async def _failed(edge: Edge, delivery: Row, mail: Row, why: str, *, give_up: bool) -> None:
    not_before = 0 if give_up else edge.now + 1000 * _RETRY_AFTER_SECONDS[delivery["tries"] - 1]
    status = "failed" if give_up else "pending"
    statements = [_queries("failed", id=delivery["id"], status=status, not_before=not_before, error=why)]
    if give_up or delivery["error"] is None:
        outlook = "Send /retry to try again." if give_up else "I'll keep trying."
        text = f"I couldn't mail you my answer: {why}. You can read it here. {outlook}"
        key = f"unsent:{delivery['id']}:{edge.now}"
        statements.append(messages.add(edge, key, mail["thread"], "notice", text, mail_id=mail["id"]))
    with contextlib.suppress(Conflict):
        await edge.batch(*statements)
