"""Commands that the edge answers itself, with no runner and no model."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from may_schema.wording import counted
from may_worker import events, messages, status
from may_worker.edge import Edge
from may_worker.platform import Statement
from may_worker.sql import Queries

_HELP = """\
Write to me as you would to a chief of staff. I answer quick things at once. For bigger ones \
I say that I'm on it, and come back with the result and any files.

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
        events.record(call.edge, "owner", "stop", text),
        *call.reply(text, covering_all=True),
    ]


async def _retry(call: Call) -> list[Statement]:
    jobs = (await status.read(call.edge)).jobs
    count = sum(job.status == "parked" or job.waiting_for is not None for job in jobs)
    text = f"Trying {counted(count, 'request')} again." if count else "Nothing has failed or is held up."
    return [
        _queries("drop_unstarted_triage"),
        _queries("retry_jobs"),
        events.record(call.edge, "owner", "retry", text),
        *call.reply(text),
    ]


_COMMANDS = {"/help": _help, "/status": _status, "/stop": _stop, "/retry": _retry}


def find(content: str) -> Callable[[Call], Awaitable[list[Statement]]] | None:
    # Phone keyboards add capitals and full stops.
    return _COMMANDS.get(content.strip().rstrip(".!").lower())
