"""`init` and `login`."""

import os
import sys

import typer

from may_runner.claude.account import base_environment, cli_path
from may_runner.disk import write_atomically
from may_runner.errors import MayError
from may_runner.home import Home, command, home_root
from may_runner.setup import starter

_TERMS = "https://code.claude.com/docs/en/legal-and-compliance"


def init(yes: bool, name: str, email: str, timezone: str) -> None:
    root = home_root()
    existed = (root / "may.toml").exists()
    if not (yes or existed) and sys.stdin.isatty():
        name = name or typer.prompt("Your name", "", show_default=False)
        email = email or typer.prompt("Your mail address", "", show_default=False)
        timezone = timezone or typer.prompt("Your time zone", starter.local_timezone())
    created = starter.create_home(root, starter.describe_owner(name, email, timezone))
    if existed:
        print(f"{root} is already a home, and nothing in it was changed. Its settings are in may.toml.")
        for path in created:
            print(f"Added the missing {path}.")
    else:
        print(f"Created May's home in {root}. Start her with `{command('up')}`.")


def login() -> None:
    print(f"Handing over to the Claude CLI. Anthropic's terms for such use: {_TERMS}", flush=True)
    # The browser that it opens needs to find the desktop.
    desktop = ("TERM", "DISPLAY", "WAYLAND_DISPLAY", "BROWSER", "DBUS_SESSION_BUS_ADDRESS", "XDG_RUNTIME_DIR")
    environment = base_environment() | {name: os.environ[name] for name in desktop if name in os.environ}
    os.execve(cli_path(), ["claude", "auth", "login"], environment)


def save_api_key() -> None:
    home = Home(home_root())
    key = (
        typer.prompt("Anthropic API key", hide_input=True) if sys.stdin.isatty() else sys.stdin.read()
    ).strip()
    if len(key.split()) != 1 or not key.isascii():
        raise MayError("That is not an API key. Copy one from the Claude Console; it starts with sk-ant-.")
    write_atomically(home.api_key_file, key + "\n")
    print(f"Saved in {home.api_key_file}. Delete that file to go back to a Claude login.")
    if home.settings.claude.billing == "login":
        print('It is not used while may.toml says billing = "login".')
