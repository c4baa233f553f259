"""Commands that the edge answers itself, with no runner and no model."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from may_schema.wording import counted
from may_worker import deliveries, events, messages, status
from may_worker.edge import Edge
from may_worker.platform import Statement
from may_worker.sql import Queries

_HELP = """\
Write to me as you would to a chief of staff. I answer quick things at once. For bigger ones \
I say that I'm on it, and come back with the result and any files.

I also keep reminders and routines, watch your sites and renewal dates, and chase what is open. \
Just tell me: "remind me Friday at 9 to call the bank", or "I'm away until Monday".

These always work, even when my computer is off:

- **/status** shows whether I'm running and what is waiting
- **/stop** stops everything I'm working on and drops what is waiting
- **/retry** tries again whatever failed or is held up
- **/help** shows this"""

_queries = Queries(__file__)


@dataclass(frozen=True)
class Call:
    edge: Edge
    key: str
    thread: str

    def reply(self, text: str, *, covering_all: bool = False) -> list[Statement]:
        reply_key = f"reply:{self.key}"
        return [
            messages.add(self.edge, reply_key, self.thread, "reply", text),
            _queries("cover", key=self.key, reply_key=reply_key, covering_all=covering_all),
            deliveries.mail_answer(reply_key),
        ]


async def _help(call: Call) -> list[Statement]:
    return call.reply(_HELP)


async def _status(call: Call) -> list[Statement]:
    return call.reply(status.describe(await status.read(call.edge), call.edge.now))


async def _stop(call: Call) -> list[Statement]:
    count = len((await status.read(call.edge)).receipts)
    text = f"Stopped. I've dropped {counted(count, 'open message')}." if count else "Nothing was running."
    return [
        _queries("cancel_jobs"),
        _queries("drop_failed_deliveries"),
        events.record(call.edge, "owner", "stop", text),
        *call.reply(text, covering_all=True),
    ]


async def _retry(call: Call) -> list[Statement]:
    now = await status.read(call.edge)
    count = now.mail.unsent + sum(job.status == "parked" or job.waiting_for is not None for job in now.jobs)
    text = f"Trying {counted(count, 'request')} again." if count else "Nothing has failed or is held up."
    return [
        _queries("drop_unstarted_triage"),
        _queries("retry_jobs"),
        _queries("retry_deliveries"),
        events.record(call.edge, "owner", "retry", text),
        *call.reply(text),
    ]


_COMMANDS = {"/help": _help, "/status": _status, "/stop": _stop, "/retry": _retry}


def find(content: str, channel: str) -> Callable[[Call], Awaitable[list[Statement]]] | None:
    # Mail clients add a signature below it, and phone keyboards add capitals and full stops.
    typed = content.strip().partition("\n")[0] if channel == "mail" else content
    return _COMMANDS.get(typed.strip().rstrip(".!").lower())
