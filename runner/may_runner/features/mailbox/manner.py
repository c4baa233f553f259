"""A note on how the owner writes. It is offered once, and used only after their tap."""

import logging
import re

from may_runner.base.disk import write_atomically
from may_runner.base.errors import MayError
from may_runner.claude.run import RunFailed, Unavailable
from may_runner.core.feature import Claim
from may_runner.features.connectors import imap
from may_runner.features.mailbox import asking, notes, originals
from may_schema.actions import Keep
from may_schema.wording import visible

_FEWEST_MAILS = 3
_MOST_MAILS = 8
# Every later draft sees the note, so it must not carry one customer's figures, address or link.
_PARTICULAR = re.compile(r"\d\d\d|[@$£€]|://")
_log = logging.getLogger(__name__)


async def offer(claim: Claim) -> Keep | None:
    services, job, home = claim.services, claim.job, claim.services.home
    account = imap.connected(home)
    if not (job.wants_manner and account and account.is_watched) or notes.read(home, notes.MANNER):
        return None
    gave_nothing = home.runner_state / "manner-gave-nothing"
    if gave_nothing.exists():
        return None
    try:
        raws = await imap.recent_sent(home, _MOST_MAILS)
        if len(raws) < _FEWEST_MAILS:
            return None
        mails = [(await originals.parse(services, each, job.timezone)).text[:1200] for each in raws]
        answer = await asking.ask(services, job, "drafting", "manner", mails=mails)
    except (
        MayError,
        RunFailed,
        Unavailable,
    ) as error:  # The draft is paid for, and the next one tries again.
        _log.info("Job %s: no note on the owner's manner. %s", job.id, error)
        return None
    lines = visible(str(answer.get("note") or ""))[:1000].splitlines()
    text = "\n".join(each for each in lines if not _PARTICULAR.search(each)).strip()
    if not text:  # Asking again would double the cost of every draft.
        write_atomically(gave_nothing, "")
        return None
    source = "your Sent mail. If you keep it, I draft your replies in this manner"
    return Keep(what="edit", target=notes.MANNER, text=text, source=source)
