"""One job of a workflow's run: one step, and then finding the next."""

import asyncio
import contextlib
import json
from typing import Annotated

from pydantic import Field

from may_runner import templates
from may_runner.actions import standing
from may_runner.claude.run import Charge, LimitReached
from may_runner.disk import write_atomically
from may_runner.errors import MayError
from may_runner.inbox.client import EdgeDown
from may_runner.inbox.text import fit
from may_runner.memory import texts
from may_runner.memory.scribe import Scribe
from may_runner.team import building, news, roster, voice, when, workflows
from may_runner.team.building import Building
from may_runner.team.casting import Part
from may_runner.team.front_matter import SHIPPED
from may_runner.team.workflows import Step, Workflow
from may_runner.work.phases import Phases
from may_runner.work.workspace import Services, Workspace
from may_schema import limits
from may_schema.jobs import Failure, Job, Stepped
from may_schema.team import Said, Signal, WorkflowRun, signal_name
from may_schema.wording import counted, escaped, lasting

_REPORTS_KEPT = 12
_REPORT_CHARACTERS = 6000
_DIFF_CHARACTERS = 40_000


async def take_a_step(services: Services, job: Job, run: WorkflowRun) -> Stepped:
    return await _Stepper(services, job, run.model_copy(deep=True)).take()


class _Stepper:
    _workflow: Workflow

    def __init__(self, services: Services, job: Job, run: WorkflowRun) -> None:
        self._services = services
        self._home = services.home
        self._job = job
        self._run = run
        self._now = job.claimed_at or self._home.now()
        self._workspace = Workspace(self._home, job)
        self._result = Stepped()
        self._words: list[str] = []
        self._building: Building | None = None

    async def take(self) -> Stepped:
        run, result = self._run, self._result
        try:
            await (self._carry_on() if run.text else self._begin())
            result.next = None if result.why_skipped else await asyncio.to_thread(self._find_next)
        except EdgeDown:
            raise
        except (MayError, LimitReached) as error:
            why = f"It stopped, because {error}." if isinstance(error, LimitReached) else str(error)
            left = await asyncio.to_thread(self._building.give_up, why) if self._building else ""
            self._words.append(escaped(f"{run.name} did not finish. {why} {left}".replace("`", "")))
            await asyncio.to_thread(self._log, "may", "failed", f"{run.name}: {why}")
        result.untrusted |= self._workspace.untrusted
        result.actions = [*self._workspace.actions, *result.actions][: limits.ACTIONS_PER_CARD]
        result.text = fit(self._text_to_send()) or None
        return result

    @property
    def _cap_usd(self) -> float:
        return self._workflow.plan.max_budget_usd or self._home.settings.workflows.max_usd

    async def _begin(self) -> None:
        run, team = self._run, await asyncio.to_thread(roster.load, self._home)
        if run.name not in team.workflows:
            raise MayError(team.faults.get(run.name, "Its file is gone."))
        self._workflow = workflow = team.workflows[run.name]
        if not (
            found := await news.gather(self._services, self._job, workflow, by_cron=run.started_by == "cron")
        ):
            self._result.why_skipped = "nothing is new"
            return
        run.key, run.text, run.facts, run.after_event = (
            self._job.key,
            workflow.text,
            found.text,
            self._job.newest_event,
        )
        self._result.untrusted = found.untrusted
        if workflow.plan.needs_a_repo:
            mission = await asyncio.to_thread(
                building.begin, self._home, self._job, workflow, run, self._cap_usd
            )
            run.mission, run.key = mission.id, mission.record.key
            self._building = Building(self._services, self._job, run)

    async def _carry_on(self) -> None:
        run = self._run
        self._workflow = workflows.parse(run.name, SHIPPED, run.text, None)
        self._building = Building(self._services, self._job, run) if run.mission else None
        step = self._workflow.plan.steps[run.position]
        if self._building and step.action != "merge":
            self._building.check_it_is_still_ours()
        if step.agent:
            await self._let_speak(step)
        elif step.action:
            await self._act(step)
        elif not self._is_wait_over(step):
            return
        run.position += 1

    async def _let_speak(self, step: Step) -> None:
        run, team = self._run, await asyncio.to_thread(roster.load, self._home)
        if step.agent != "may" and step.agent not in team.agents:
            raise MayError(team.faults.get(step.agent, f"The agent {step.agent} is gone."))
        self._forget_values_of(step.agent)
        brief = templates.render(
            "prompts/workflow_step.md",
            workflow=self._workflow,
            run=run,
            step=step,
            untrusted=self._job.untrusted,
            conditions=dict.fromkeys(
                each.condition for each in self._workflow.plan.steps[run.position + 1 :] if each.condition
            ),
            diff=(await asyncio.to_thread(self._building.diff))[:_DIFF_CHARACTERS] if self._building else "",
        )
        charge = Charge(step.agent, mission=run.key, cap_usd=self._cap_usd)
        part = Part(team.agents.get(step.agent), brief, [self.set_value], charge)
        text = (
            await self._in_the_repo(self._building, part) if self._building else await self._at_a_desk(part)
        )
        for name, value in self._values_set.items():
            run.values |= {name: value, f"{when.key(step.agent)}_{name}": value}
        run.said = [*run.said, Said(agent=part.title or "May", text=text[:_REPORT_CHARACTERS])][
            -_REPORTS_KEPT:
        ]
        self._result.agent = part.title
        self._words.append(text)
        await asyncio.to_thread(self._log, step.agent, "stepped", f"Step {run.position + 1} of {run.name}")

    async def _in_the_repo(self, work: Building, part: Part) -> str:
        text = await work.work(part)
        assert part.charge
        return (
            await voice.gate(self._services, self._job, part.agent, part.charge, text) if part.agent else text
        )

    async def _at_a_desk(self, part: Part) -> str:
        job = self._job if self._run.about else self._job.model_copy(update={"history": [], "elsewhere": []})
        answer = await Phases(self._services, job, lambda text: None, part).execute()
        if isinstance(answer, Failure):
            raise LimitReached(answer.reason)
        for name in ("files", "deeds", "notices", "decisions_to_confirm"):
            setattr(self._result, name, getattr(answer, name))
        return answer.text

    @property
    def _values_set(self) -> dict[str, str]:
        """In a file, since a resumed run will not set them again."""
        return dict(json.loads(texts.read(self._workspace.root / "values.json") or "{}"))

    async def set_value(
        self,
        name: Annotated[str, Field(pattern=r"^[\w.-]{1,60}$")],
        value: Annotated[str, Field(max_length=500)] | bool | float,
    ) -> str:
        """Set a value that later steps' conditions read."""
        name = when.key(name).removeprefix(
            when.key(self._workflow.plan.steps[self._run.position].agent) + "_"
        )
        write_atomically(
            self._workspace.root / "values.json", json.dumps(self._values_set | {name: str(value)})
        )
        return "Set."

    def _forget_values_of(self, agent: str) -> None:
        """Or a verdict on earlier work could pass later work."""
        prefix, values = f"{when.key(agent)}_", self._run.values
        for name in [each for each in values if each.startswith(prefix)]:
            if values.get(name.removeprefix(prefix)) == values.pop(name, None):
                values.pop(name.removeprefix(prefix), None)

    async def _act(self, step: Step) -> None:
        if step.action == "propose_standing_rules":
            self._result.actions += await standing.proposals(self._services)
        elif not self._building:
            raise MayError("Its work has gone to shipping already.")
        elif step.action == "pull_request":
            await asyncio.to_thread(self._building.want_a_pull_request)
        else:
            self._words.append(await asyncio.to_thread(self._building.hand_to_the_queue))
            self._building, self._run.mission = None, ""

    def _is_wait_over(self, step: Step) -> bool:
        run = self._run
        signal = next(filter(self._is_meant, self._job.signals), None)
        run.after_event = self._job.newest_event if run.awaits else run.after_event
        if not signal and run.deadline and self._now < run.deadline:
            return False
        if run.awaits and not signal:
            raise MayError(f"{step.wait_for} did not come within {lasting(step.timeout.total_seconds())}.")
        if signal:
            name = when.key(run.awaits or "")
            run.values |= {name: signal.values.get("result", "true")}
            run.values |= {f"{name}_{key}": value for key, value in signal.values.items()}
            run.said += [Said(agent=step.wait_for, text=signal.text[:_REPORT_CHARACTERS])] * bool(signal.text)
            self._result.untrusted = bool(signal.text)
        run.awaits = run.deadline = None
        return True

    def _is_meant(self, signal: Signal) -> bool:
        """CI on any other commit says nothing about this run's work."""
        commit = signal.values.get("commit")
        return signal.thread in (None, self._job.thread) and not (
            self._run.commit and commit and commit != self._run.commit
        )

    def _find_next(self) -> WorkflowRun | None:
        run, steps = self._run, self._workflow.plan.steps
        while not run.deadline and run.position < len(steps):
            step = steps[run.position]
            is_unwanted = step.condition and not when.holds(step.condition, run.values | {"input": run.input})
            if is_unwanted or (step.on_first_run_only and run.loops):
                run.position += 1
            elif step.action == "fix_loop":
                self._go_back(step)
            elif step.wait_for:
                self._begin_waiting(step)
            else:
                return run
        if self._building:  # Now, and not after every step, since each new commit needs a new yes.
            self._result.actions += self._building.pull_request()
            if not run.deadline:
                self._words.append(self._building.give_up(f"The workflow {run.name} ended with no merge."))
        return run if run.deadline else None

    def _go_back(self, step: Step) -> None:
        run = self._run
        if (made := run.loops.get(run.position, 0)) >= step.max_attempts:
            raise MayError(f"It still did not pass after {counted(made, 'attempt')} to fix it.")
        run.loops[run.position] = made + 1
        run.position = self._workflow.plan.loop_start(run.position) or 0

    def _begin_waiting(self, step: Step) -> None:
        pause = workflows.span(step.wait_for)
        self._run.awaits = None if pause is not None else signal_name(step.wait_for)
        self._run.deadline = self._now + (step.timeout if pause is None else pause)
        if pause is None:
            self._words.append(
                escaped(f"{self._run.name} now waits for “{step.wait_for}”. Saying that here ends the wait.")
            )

    def _text_to_send(self) -> str:
        """A mail gets one answer for all the steps up to a wait."""
        run, result, text = self._run, self._result, "\n\n".join(filter(None, self._words))
        if not run.by_mail:
            return text
        run.unsent += [Said(agent=result.agent or "May", text=text[: 4 * _REPORT_CHARACTERS])] * bool(text)
        if result.next and not run.deadline and not result.files:
            return ""
        result.agent, said, run.unsent = None, run.unsent, []
        return "\n\n".join(f"**{escaped(each.agent)}:**\n\n{each.text}" for each in said)

    def _log(self, agent: str, outcome: str, summary: str) -> None:
        with contextlib.suppress(MayError):
            Scribe(self._home).worked(
                agent, outcome, f"A step of {self._run.name}" if self._workspace.untrusted else summary
            )
