"""One Claude CLI process, which serves one run."""

import asyncio
import shutil
from datetime import datetime
from zoneinfo import ZoneInfo

import claude_agent_sdk as sdk

from may_runner.base import processes
from may_runner.claude.options import Launch, sdk_options
from may_runner.claude.run import Run
from may_runner.claude.tool_calls import ToolCall

GRACE_SECONDS = 1.5


def fixed_at_start(run: Run, environment: dict[str, str], budget_usd: float) -> object:
    """What a CLI with no session and no Bash can't be told later. That includes its own idea of the date."""
    tools = [(call.name, call.description, call.schema) for call in map(ToolCall, run.tools)]
    today = datetime.now(ZoneInfo(run.work.timezone)).date()
    return run.profile, run.access.cwd, run.access.built_in_tools, tools, environment, budget_usd, today


class CliProcess:
    def __init__(self, run: Run, launch: Launch) -> None:
        self.launch = launch
        self._run = run
        try:
            self.client = sdk.ClaudeSDKClient(sdk_options(lambda: self._run, launch))
        except Exception:
            shutil.rmtree(launch.scratch, ignore_errors=True)
            raise
        self.started = asyncio.create_task(self.client.connect())

    async def take_on(self, run: Run) -> None:
        """In place of the run that it was started for, with this one's memory, tools and guard."""
        await self.started
        started_for, self._run = self._run, run
        if run.system_prompt == started_for.system_prompt:
            return
        # The CLI has this request and the pinned SDK no method for it. As part of the first message,
        # the memory would miss the prompt cache.
        request = {"subtype": "set_model", "model": run.profile.model, "system_prompt": run.system_prompt}
        assert self.client._query
        await self.client._query._send_control_request(request)

    async def close(self, after_seconds: float) -> None:
        await asyncio.sleep(after_seconds)
        self.started.cancel()
        await asyncio.gather(self.started, return_exceptions=True)
        leaving = asyncio.create_task(self.client.disconnect())
        await asyncio.wait([leaving], timeout=GRACE_SECONDS)
        await asyncio.to_thread(processes.kill_marked, self.launch.mark)
        await asyncio.gather(leaving, return_exceptions=True)
        shutil.rmtree(self.launch.scratch, ignore_errors=True)
