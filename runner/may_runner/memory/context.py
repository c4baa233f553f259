"""The files that every run starts with."""

import re
from dataclasses import dataclass, field
from pathlib import Path

from may_runner.home import Home
from may_runner.memory.notebook import Notebook

_MAX_CHARACTERS_PER_FILE = 30_000
_MAX_FILE_BYTES = 5_000_000
_COMMENT = re.compile(r" ?<!--(?:(?!<!--).)*?-->", re.DOTALL)


@dataclass(frozen=True)
class ContextFile:
    name: str
    path: Path
    text: str
    cut: bool


@dataclass
class Context:
    files: list[ContextFile] = field(default_factory=list)
    faults: list[str] = field(default_factory=list)
    """What the owner should be told."""

    def add(self, name: str, path: Path, *, newest_last: bool = False) -> None:
        parts = sorted(path.glob("*.md")) if path.is_dir() else [path] if path.exists() else []
        text = "\n\n".join(filter(None, map(self._read, parts)))
        if text:
            kept = text[-_MAX_CHARACTERS_PER_FILE:] if newest_last else text[:_MAX_CHARACTERS_PER_FILE]
            self.files.append(ContextFile(name, path, kept, cut=len(kept) < len(text)))

    def _read(self, path: Path) -> str:
        try:
            if path.stat().st_size <= _MAX_FILE_BYTES:
                return re.sub(r"\n{3,}", "\n\n", _COMMENT.sub("", path.read_text("utf-8-sig"))).strip()
            fault = "it is over 5 MB. Shorten it"
        except UnicodeDecodeError:
            fault = "it is not UTF-8 text. Save it again as UTF-8"
        except OSError as error:
            fault = f"it can't be opened ({error.strerror}). Check its permissions"
        self.faults.append(f"I'm working without `{path}`, because {fault}.")
        return ""


def load_context(home: Home) -> Context:
    """In the May Framework's order, which runs from the most stable file to the least."""
    notebook = Notebook(home)
    context = Context()
    for name in ("CLAUDE.md", "SOUL.md", "USER.md", "MEMORY.md"):
        context.add(name, home.brain / name)
    context.add("memory/remembered.md", notebook.facts, newest_last=True)
    for name in ("DAILY.md", "PLAYBOOK.md"):
        context.add(name, home.brain / name)
    for name in ("state/session.md", "state/projects.md"):
        context.add(name, home.system / name)
    context.add("logs/decisions.md", home.system / "logs/decisions.md", newest_last=True)
    context.add("decisions/", notebook.decisions, newest_last=True)
    return context
