"""Whatever the passing of time calls for. The cron and the alarm both call it, so it is idempotent."""

import contextlib
import json

from may_worker import messages, status
from may_worker.edge import DEVICES, Edge
from may_worker.platform import Conflict
from may_worker.sql import Queries

_THREADS_PER_TICK = 10

_queries = Queries(__file__)


async def tick(edge: Edge) -> None:
    await _say_queued(edge)
    upcoming = await edge.row(_queries("next_due"))
    if upcoming and upcoming["due"] is not None:
        await edge.platform.alarm.ring_by(max(upcoming["due"], edge.now + 1000))


async def _say_queued(edge: Edge) -> None:
    """Tell the owner, once, about messages to which no reply has begun."""
    late = await edge.rows(_queries("late_threads", now=edge.now, limit=_THREADS_PER_TICK))
    if not late:
        return
    runner = status.describe_runner(await status.read(edge), edge.now)
    for thread in late:
        ids = sorted(json.loads(thread["ids"]))
        subject = "Your message is" if len(ids) == 1 else f"Your {len(ids)} messages are"
        text = f"{subject} safe and queued for an answer. {runner}"
        key = f"late:{ids[0]}"
        with contextlib.suppress(Conflict):  # An overlapping tick said it.
            await edge.batch(
                messages.add(edge, key, thread["thread"], "notice", text, about=ids),
                _queries("unsay_if_answered", key=key, id=ids[0]),
                messages.spoken_about(ids),
            )
    edge.ring(DEVICES)
