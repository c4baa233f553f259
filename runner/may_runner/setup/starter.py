"""Creating a home. Whatever exists is left as it is."""

import contextlib
import secrets
import subprocess
from datetime import datetime
from pathlib import Path

import tomlkit
import tzlocal
from pydantic import ValidationError

from may_runner import templates
from may_runner.disk import write_atomically
from may_runner.errors import MayError
from may_runner.home import Home
from may_runner.settings import Owner, explain


def local_timezone() -> str:
    with contextlib.suppress(LookupError, ValueError):
        return Owner(timezone=tzlocal.get_localzone_name() or "UTC").timezone
    return "UTC"


def describe_owner(name: str, email: str, timezone: str) -> Owner:
    try:
        return Owner(name=name, email=email, timezone=timezone or local_timezone())
    except ValidationError as error:
        raise MayError(explain(error)) from None


def create_home(root: Path, owner: Owner) -> list[Path]:
    """Returns the files that were missing."""
    created: list[Path] = []

    def create(path: Path, text: str) -> None:
        if not path.exists():
            write_atomically(path, text.rstrip() + "\n")
            created.append(path)

    root.mkdir(parents=True, exist_ok=True, mode=0o700)
    settings = tomlkit.parse(templates.render("starter/may.toml"))
    settings["owner"].update(owner.model_dump(exclude={"other_emails"}))
    create(root / "may.toml", settings.as_string())

    home = Home(root)
    home.secrets.mkdir(exist_ok=True, mode=0o700)
    create(home.runner_token_file, secrets.token_urlsafe(32))
    is_new_brain = not home.brain.exists()
    owner = home.settings.owner
    for starter in sorted((templates.FOLDER / "starter/brain").glob("*.md")):
        text = templates.render(
            f"starter/brain/{starter.name}", owner=owner, today=datetime.now(owner.zone).date()
        )
        create(home.brain / starter.name, text)
    for folder in (home.system / "state", home.logs):
        folder.mkdir(parents=True, exist_ok=True)
    if is_new_brain:
        _start_history(home.brain)
    return created


def _start_history(brain: Path) -> None:
    git = ["git", "-c", "user.name=May", "-c", "user.email=may@localhost", "-c", "commit.gpgsign=false"]
    # May works without git; the brain then just has no history.
    with contextlib.suppress(OSError, subprocess.CalledProcessError):
        for step in (["init", "-b", "main"], ["add", "."], ["commit", "-m", "Start May's brain"]):
            subprocess.run([*git, *step], cwd=brain, check=True, capture_output=True)
