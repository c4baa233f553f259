"""A run, as options for the SDK."""

import json
import logging
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import claude_agent_sdk as sdk

from may_runner.base import processes
from may_runner.claude import guard, sandbox
from may_runner.claude.account import cli_path
from may_runner.claude.run import Run
from may_runner.claude.tool_calls import ToolCall

# This built-in plugin looks for AGENTS.md files before every prompt, and May's runs take none.
_SETTINGS = json.dumps({"enabledPlugins": {"cc-plugin-agents-md@builtin": False}})
_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Launch:
    run_id: str
    mark: str
    environment: dict[str, str]
    scratch: Path
    """A temporary folder of this run's own."""
    budget_usd: float
    session: str | None
    resume: bool


def sdk_options(current: Callable[[], Run], launch: Launch) -> sdk.ClaudeAgentOptions:
    """Tools and the guard ask for the run at each call, since a waiting CLI is given its own later."""
    run = current()
    tools = [_sdk_tool(current, position) for position in range(len(run.tools))]
    # It goes by file, since anyone on the computer can read a command line.
    system_prompt = launch.scratch / "system.md"
    system_prompt.write_text(run.system_prompt, "utf-8")
    # With this the CLI still asks for "updates", but if the API refuses those, it gets no thinking at all.
    # Without it, an older model's reasoning would arrive in their place, and look the same.
    flags: dict[str, str | None] = {"thinking-display": "omitted"}
    flags["disable-slash-commands"] = None
    flags |= {"system-prompt-snapshot": "off"} if launch.session else {"no-session-persistence": None}
    return sdk.ClaudeAgentOptions(
        cli_path=processes.WARDEN,
        env=_environment(run, launch),
        cwd=run.access.cwd,
        system_prompt={"type": "file", "path": str(system_prompt)},
        model=run.profile.model,
        max_turns=run.profile.max_turns,
        max_budget_usd=launch.budget_usd,
        resume=launch.session if launch.resume else None,
        session_id=None if launch.resume else launch.session,
        extra_args=flags,
        tools=list(run.access.built_in_tools),
        mcp_servers={"may": sdk.create_sdk_mcp_server("may", tools=tools)} if tools else {},
        # With no allow rules, a call that the hook fails to grant is refused.
        permission_mode="dontAsk",
        hooks={"PreToolUse": [_guard_hook(current)], **_closing_hooks(run)},
        sandbox=sandbox.sandbox_settings(run.access, launch.scratch)
        if "Bash" in run.access.built_in_tools
        else None,
        # Otherwise the folder's hooks and MCP servers would run, and "@path" or "/clear" would be obeyed.
        setting_sources=[],
        settings=_SETTINGS,
        strict_mcp_config=True,
        verbatim_prompts=True,
        include_partial_messages=True,
        max_buffer_size=100_000_000,
        stderr=lambda line: _log.warning("Claude CLI: %s", line),
    )


def _environment(run: Run, launch: Launch) -> dict[str, str]:
    for_cli = launch.environment | sandbox.variables(run.access, launch.scratch)
    for_cli["MCP_TOOL_TIMEOUT"] = str(run.profile.timeout_seconds * 1000)
    return processes.under_warden(cli_path(), for_cli, launch.mark) | {
        "MAY_WARDEN_SCRATCH": str(launch.scratch)
    }


def _guard_hook(current: Callable[[], Run]) -> sdk.HookMatcher:
    async def decide(call: Any, tool_use_id: str | None, context: sdk.HookContext) -> Any:
        run = current()
        try:
            own_tools = {f"mcp__may__{tool.__name__}" for tool in run.tools}
            guard.check(run.access, own_tools, call["tool_name"], call["tool_input"])
            decision = {"permissionDecision": "allow"}
        except Exception as error:  # Any at all: if a hook raises, the CLI runs read-only calls regardless.
            _log.info("Job %s: refused %s. %s", run.work.job_id, call.get("tool_name"), error)
            decision = {"permissionDecision": "deny", "permissionDecisionReason": str(error)}
        return {"hookSpecificOutput": {"hookEventName": "PreToolUse", **decision}}

    return sdk.HookMatcher(hooks=[decide], on_failure="block")


def _closing_hooks(run: Run) -> dict[Any, list[sdk.HookMatcher]]:
    async def stop(call: Any, tool_use_id: str | None, context: sdk.HookContext) -> Any:
        return {"continue_": False}

    if not run.closing_tool:
        return {}
    return {"PostToolUse": [sdk.HookMatcher(matcher=f"mcp__may__{run.closing_tool.__name__}", hooks=[stop])]}


def _sdk_tool(current: Callable[[], Run], position: int) -> sdk.SdkMcpTool[Any]:
    async def answer(arguments: dict[str, Any]) -> dict[str, Any]:
        call = ToolCall(current().tools[position])
        # The SDK hands an exception's text to the model as the tool's error.
        return {"content": [{"type": "text", "text": await call(arguments)}]}

    shown = ToolCall(current().tools[position])
    return sdk.SdkMcpTool(shown.name, shown.description, shown.schema, answer)
