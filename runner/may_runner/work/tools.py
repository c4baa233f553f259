"""The tools that May's runs act through. Their docstrings are read by the model."""

import contextlib
from collections.abc import Callable
from pathlib import Path
from typing import Annotated

from pydantic import Field

from may_runner import templates
from may_runner.claude.guard import Access
from may_runner.claude.run import Run, RunFailed, Tool, ToolError, Unavailable
from may_runner.inbox.client import EdgeDown
from may_runner.memory.notebook import Notebook, entry_key
from may_runner.work.arranging import Arranging
from may_runner.work.received import receive_files
from may_runner.work.workspace import Services, Workspace
from may_schema.events import NewEvent
from may_schema.jobs import Classification, Job, Lease
from may_schema.mail_headers import without_secret
from may_schema.messages import Message

_Words = Annotated[str, Field(pattern=r"\S", max_length=4000)]
_PROPOSED = "Proposed decision: "


class Tools:
    def __init__(self, services: Services, job: Job, workspace: Workspace) -> None:
        self._services = services
        self._job = job
        self._workspace = workspace
        self.arranging = Arranging(services, job, workspace)
        # These take effect with the job's result, in the same batch.
        self.classification: Classification = "COMPLEX_TASK"
        self.briefs: list[str] = []
        self.cancels: list[int] = []

    @property
    def for_execution(self) -> list[Tool]:
        return [
            self.remember,
            self.record_decision,
            self.research,
            self.read_message,
            self.cancel_handoff,
            *self.arranging.tools,
        ]

    @property
    def proposed_decisions(self) -> list[str]:
        """From the notes, so that those of an interrupted run are not forgotten."""
        entries = Notebook(self._services.home).entries_by(self._job.key) if self._workspace.untrusted else []
        return [entry.removeprefix(_PROPOSED) for entry in entries if entry.startswith(_PROPOSED)][:5]

    @property
    def asides(self) -> list[Tool]:
        return [self.remember, self.record_decision]

    @property
    def for_triage(self) -> list[Tool]:
        return [self.hand_off, *self.for_execution]

    async def hand_off(
        self, classification: Classification, instructions: Annotated[str, Field(pattern=r"\S")]
    ) -> str:
        """Pass work to a longer run, which sees this thread and sends the final answer."""
        self.classification = classification
        if instructions not in self.briefs:
            self.briefs.append(instructions)
        return "Handed off. Acknowledge in one sentence, and answer anything quick that was also asked."

    async def cancel_handoff(self, handoff_id: int) -> str:
        """Stop open handed-off work."""
        open_ids = [handoff.id for handoff in self._job.handoffs]
        if handoff_id not in open_ids:
            raise ToolError(f"No open handoff has that id. The open ones: {open_ids or 'none'}.")
        self.cancels.append(handoff_id)
        return "It stops when you reply."

    async def remember(self, fact: _Words) -> str:
        """Save one lasting fact or preference, worded to stand alone."""
        if self._workspace.untrusted:
            await self._note_untrusted(fact)
            return "Saved as an unconfirmed note, since this run read outside text."
        await self._write("remembered", fact, lambda notebook, key: notebook.remember(key, fact))
        return "Remembered."

    async def record_decision(self, decision: _Words, context: str = "") -> str:
        """Record what the owner has decided, and why."""
        if self._workspace.untrusted:
            await self._note_untrusted(_PROPOSED + decision)
            return "Not recorded yet: this run read outside text, so the owner must confirm it in the app."
        path = await self._write(
            "decided", decision, lambda book, key: book.record_decision(key, decision, context)
        )
        return f"Recorded as {path.name}."

    async def research(self, question: _Words) -> str:
        """Look something up on the web. The researcher sees only the question: put nothing private in it."""
        home = self._services.home
        # After outside text, a URL could be made to carry off whatever this run has read.
        may_open_pages = not self._workspace.untrusted
        run = Run(
            purpose="research",
            job=self._job,
            profile=home.settings.research,
            system_prompt=templates.render("prompts/research_system.md", may_open_pages=may_open_pages),
            prompt=question,
            access=Access(
                self._services.empty_folder(), ["WebSearch", "WebFetch"] if may_open_pages else ["WebSearch"]
            ),
        )
        try:
            findings = await self._services.claude.run(run)
        except (RunFailed, Unavailable) as error:
            raise ToolError(f"The research did not finish: {error}") from None
        return self._outside_text(findings)

    async def read_message(self, message_id: int) -> str:
        """Get a message whole, with its files and any quoted mail."""
        message = await self._services.edge.get(f"/api/messages/{message_id}", Message)
        received = await receive_files(self._services, self._workspace, message)
        parts = [
            message.content,
            message.outside,
            *received.problems,
            *(f"File: {path}" for path in received.paths),
        ]
        text = without_secret("\n".join(filter(None, parts)))
        # The whole of a mail has what it quotes.
        return self._outside_text(text) if message.untrusted or (message.mail and message.files) else text

    def _outside_text(self, text: str) -> str:
        self._workspace.mark_untrusted()
        return templates.render("prompts/outside_text.md", text=text)

    async def _note_untrusted(self, words: str) -> None:
        source = "outside text, read for message " + ", ".join(
            str(message.id) for message in self._job.messages
        )
        await self._write("noted", words, lambda notebook, key: notebook.note_untrusted(key, words, source))

    async def _write(self, action: str, words: str, write: Callable[[Notebook, str], Path]) -> Path:
        # A refusal ends the call. An outage does not: the files are this computer's own.
        with contextlib.suppress(EdgeDown):
            await self._services.edge.tell("/api/runner/lease", Lease(fence=self._job.fence))
        home, key = self._services.home, entry_key(self._job.key, f"{action} {words}")
        path = write(Notebook(home), key)
        undo = f"Remove the entry marked {key} from {path.name}"
        self._services.record(
            NewEvent(key=key, action=action, detail=words[:4000], job_id=self._job.id, undo=undo)
        )
        return path
