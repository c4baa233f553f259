"""`/brief` and `/undo`, which code answers. They need the brain, so the edge cannot."""

import re
from dataclasses import dataclass, field

from may_runner.briefs import giving
from may_runner.errors import MayError
from may_runner.inbox.client import EdgeRefused
from may_runner.work.remembering import Remembering
from may_runner.work.workspace import Services
from may_schema.commands import typed_command
from may_schema.jobs import Job
from may_schema.messages import Message
from may_schema.wording import escaped


@dataclass
class Answered:
    texts: list[str] = field(default_factory=list)
    untrusted: bool = False
    others: list[Message] = field(default_factory=list)
    """The messages that are left for the model."""


async def answer(services: Services, job: Job, remembering: Remembering) -> Answered:
    answered = Answered()
    for message in job.messages:
        command = typed_command(message.content, message.channel, untrusted=message.untrusted)
        if command == "/brief":
            brief = await giving.give(services.home, services.edge, services.claude, job)
            answered.texts.append(brief.markdown)
            answered.untrusted |= brief.untrusted
        elif undo := re.fullmatch(r"/undo(?: (\w+))?", command):
            try:
                said = await remembering.undo(undo[1] or "", once_for=f"message {message.id}")
            except EdgeRefused:
                raise
            except MayError as error:
                said = str(error).replace("`", "")
            answered.texts.append(escaped(said))
        else:
            answered.others.append(message)
    return answered
