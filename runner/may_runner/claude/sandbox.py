"""The operating system's sandbox, which holds Bash."""

import sys
from pathlib import Path

from claude_agent_sdk import SandboxSettings

from may_runner.claude.account import SECRET_VARIABLES
from may_runner.claude.guard import Access

# Programs and their libraries. Every other top-level folder is hidden.
_SYSTEM_FOLDERS = frozenset(
    {"bin", "sbin", "usr", "lib", "lib32", "lib64", "libx32", "etc", "dev", "proc", "sys", "nix"}
    | {"System", "Library", "Applications"}
)
_MAC_EXTRAS = ("/private/etc", "/private/var/db", "/private/var/select", "/opt/homebrew")


def sandbox_settings(access: Access, scratch: Path) -> SandboxSettings:
    top = [path for path in Path("/").iterdir() if path.name not in _SYSTEM_FOLDERS and not path.is_symlink()]
    python = {Path(prefix).resolve() for prefix in (sys.prefix, sys.base_prefix)} | {Path(sys.base_prefix)}
    opened = [access.cwd, scratch, *access.readable_by_bash, *python, *map(Path, _MAC_EXTRAS)]
    return {
        "enabled": True,
        "failIfUnavailable": True,
        "allowUnsandboxedCommands": False,
        "autoAllowBashIfSandboxed": False,
        "filesystem": {
            "denyRead": [
                str(path) for path in (*top, Path.home(), *access.closed) if path.exists() and path.name
            ],
            "allowRead": [str(path) for path in opened if path.exists()],
        },
        "network": {"allowedDomains": [], "strictAllowlist": True},
        "credentials": {"envVars": [{"name": name, "mode": "deny"} for name in SECRET_VARIABLES]},
    }
