"""Whom a triage's messages are for: May, one of her agents, or a workflow."""

import re
from dataclasses import dataclass, field

from may_runner.team.agents import Agent
from may_runner.team.roster import Roster
from may_schema import mail_headers
from may_schema.jobs import Job
from may_schema.messages import MAIN_THREAD, Message
from may_schema.team import WorkflowRun, signal_name
from may_schema.wording import escaped

_MENTION = re.compile(r"\s*@([\w-]+)[,:]?(?:\s+|$)(.*)", re.DOTALL)
_RUN = re.compile(r"run\s+([\w-]+)[,:.]?(?:\s+|$)(.*)", re.DOTALL | re.IGNORECASE)
_MAY = ("may", "router")
_MOST_AT_ONCE = 20


@dataclass
class Addressed:
    agent: Agent | None = None
    messages: list[Message] = field(default_factory=list)
    """For the model."""
    leaves: list[int] = field(default_factory=list)
    texts: list[str] = field(default_factory=list)
    starts: list[WorkflowRun] = field(default_factory=list)
    signals: list[str] = field(default_factory=list)


def sort_out(roster: Roster, job: Job) -> Addressed:
    """A run speaks as one agent, so it takes the messages up to the first that names another."""
    found = Addressed(_last_speaker(roster, job))
    for message in job.messages:
        name, words = _mention(message)
        agent = roster.agents.get(name, None if name in _MAY else found.agent)
        is_full = len(found.texts) == _MOST_AT_ONCE
        if found.leaves or is_full or (found.messages and agent != found.agent):
            found.leaves.append(message.id)
        elif job.kind != "triage" or not _answer_by_code(roster, job, message, name, words, found):
            found.agent = agent
            found.messages.append(message)
    return found


def _mention(message: Message) -> tuple[str, str]:
    subject = message.mail.subject if message.mail and message.channel == "mail" else ""
    own_subject = "" if mail_headers.is_reply(subject) or mail_headers.is_forward(subject) else subject
    found = _MENTION.match(message.content) or _MENTION.match(f"{own_subject}\n{message.content}")
    return (found[1].lower(), found[2].strip()) if found else ("", message.content.strip())


def _last_speaker(roster: Roster, job: Job) -> Agent | None:
    """A mail's or Slack's own thread stays with whoever answered in it."""
    replies = [each for each in job.history if each.kind in ("reply", "ack")]
    if job.thread == MAIN_THREAD or re.fullmatch(r"slack-\w+", job.thread) or not replies:
        return None
    return next((each for each in roster.agents.values() if each.title == replies[-1].agent), None)


def _answer_by_code(
    roster: Roster, job: Job, message: Message, name: str, words: str, found: Addressed
) -> bool:
    is_to_may = name in ("", *_MAY)
    if is_to_may and (said := signal_name(words.partition("\n")[0])) in job.awaited:
        found.signals.append(said)
        found.texts.append("Noted. The workflow carries on.")
        return True
    if is_to_may and (asked := _RUN.match(words)) and asked[1].lower() in roster.workflows | roster.faults:
        name, words = asked[1].lower(), asked[2]
    elif name in roster.agents:
        return False
    if name in roster.workflows:
        run = WorkflowRun(name=name, started_by="mention", input=words[:20_000], about=[message.id])
        found.starts.append(run.model_copy(update={"by_mail": message.channel == "mail"}))
        found.texts.append(f"I've started {escaped(name)}.")
    elif name in roster.faults:
        found.texts.append(escaped(f"{name} is switched off until this is mended. {roster.faults[name]}"))
    return name in roster.workflows or name in roster.faults
