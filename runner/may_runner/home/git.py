"""Running git, with no hooks. Where it is missing or stuck, the brain goes on without history."""

import contextlib
import functools
import os
import secrets
import shutil
import signal
import subprocess
import sys
import time
from collections.abc import Sequence
from pathlib import Path

from may_runner.base.errors import MayError
from may_runner.home import templates

_SETTINGS = (
    *("user.name=May", "user.email=may@localhost", "commit.gpgsign=false", "core.hooksPath=/dev/null"),
    *("core.quotePath=false", "gc.autoDetach=true", "color.ui=never", "log.showSignature=false"),
    "core.fsync=loose-object,reference",  # Without it, a power cut can leave them empty.
    f"core.attributesFile={templates.FOLDER / 'starter/gitattributes'}",
)
# A hook inherits these from the owner's own git command, and they would point at another repository.
_REDIRECTING = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE")
_PAUSED = {
    "rebase-merge": "rebase",
    "rebase-apply": "rebase",
    "MERGE_HEAD": "merge",
    "CHERRY_PICK_HEAD": "cherry-pick",
    "REVERT_HEAD": "revert",
}
_MANY_PATHS = 200
_working: set[str] = set()


class GitFailed(MayError):
    pass


def git_remedy() -> str | None:
    """None if git works, else how to get it. An installation is noticed within ten seconds."""
    if (program := shutil.which("git")) and (program in _working or _works(program, int(time.time() // 10))):
        _working.add(program)
        return None
    if sys.platform == "darwin":
        return "Get git by running `xcode-select --install` in Terminal."
    return "Get git with `sudo apt-get install git`, or your system's equivalent."


@functools.lru_cache(maxsize=1)
def _works(program: str, _period: int) -> bool:
    # Without the developer tools, Apple's git is a stub that opens a window each time it is run.
    is_apples = sys.platform == "darwin" and program == "/usr/bin/git"
    probes = [["xcode-select", "--print-path"]] if is_apples else []
    try:
        for probe in [*probes, [program, "--version"]]:
            subprocess.run(probe, stdin=subprocess.DEVNULL, capture_output=True, check=True, timeout=60)
    except (OSError, subprocess.SubprocessError):
        return False
    return True


class Git:
    def __init__(self, folder: Path) -> None:
        self.folder = folder

    @property
    def exists(self) -> bool:
        return (self.folder / ".git").exists()

    def __call__(self, *arguments: str | Path, seconds: float = 60, stdin: str = "") -> str:
        if remedy := git_remedy():
            raise GitFailed(f"git is not installed. {remedy.rstrip('.')}")
        options = [part for setting in _SETTINGS for part in ("-c", setting)]
        environment = {name: value for name, value in os.environ.items() if name not in _REDIRECTING}
        environment |= {"GIT_TERMINAL_PROMPT": "0", "GIT_LITERAL_PATHSPECS": "1", "LC_ALL": "C"}
        pipe = subprocess.PIPE
        try:
            # In a session of its own, so that ssh can neither ask for a password nor outlive a timeout.
            with subprocess.Popen(
                ["git", *options, *arguments],
                cwd=self.folder,
                env=environment,
                stdin=pipe,
                stdout=pipe,
                stderr=pipe,
                start_new_session=True,
            ) as process:
                try:
                    said, complaint = process.communicate(os.fsencode(stdin), seconds)
                except subprocess.TimeoutExpired:
                    os.killpg(process.pid, signal.SIGTERM)
                    raise GitFailed(f"git did not answer in {seconds:.0f} seconds") from None
        except OSError as error:
            raise GitFailed(f"git can't be run ({error.strerror})") from None
        if process.returncode:
            raise GitFailed(" ".join((complaint or said).decode(errors="replace").split())[:300])
        return said.decode("utf-8-sig", errors="replace").replace("\r\n", "\n")

    def maybe(self, *arguments: str | Path) -> str:
        """Empty if it fails."""
        with contextlib.suppress(GitFailed):
            return self(*arguments) if self.exists else ""
        return ""

    def head(self) -> str:
        return self.maybe("rev-parse", "--verify", "--short=12", "HEAD").strip()

    def text_at(self, commit: str, path: Path) -> str:
        return self.maybe("cat-file", "blob", f"{commit}:{path.relative_to(self.folder).as_posix()}")

    def texts_at(self, commit: str, paths: Sequence[Path]) -> dict[Path, str]:
        """Two calls read them all, since the owner may copy in or change thousands of files at once."""
        if len(paths) > 2:
            with contextlib.suppress(GitFailed):  # A damaged history may still hold some of them.
                entries = (each.partition("\t") for each in self("ls-tree", "-rz", commit).split("\0"))
                tree = {name: entry.split()[2] for entry, _, name in entries if " blob " in entry}
                blobs = {path: tree.get(path.relative_to(self.folder).as_posix(), "") for path in paths}
                text = self._texts_of(list(filter(None, blobs.values())))
                return {path: text.get(blob, "") for path, blob in blobs.items()}
        return {path: self.text_at(commit, path) for path in paths}

    def texts_changed_by(self, commit: str) -> dict[Path, tuple[str, str]]:
        """Each file's text before and after it. Two calls read them all, since an import has thousands."""
        listed = self("show", "--raw", "--no-abbrev", "--no-renames", "-z", "--format=", commit).split("\0")
        blobs = {name: entry.split()[2:4] for entry, name in zip(listed[::2], listed[1::2], strict=False)}
        text = self._texts_of([blob for pair in blobs.values() for blob in pair if blob.strip("0")])
        return {
            self.folder / name: (text.get(old, ""), text.get(new, "")) for name, (old, new) in blobs.items()
        }

    def _texts_of(self, blobs: list[str]) -> dict[str, str]:
        mark = secrets.token_hex(16)
        found = self("cat-file", f"--batch={mark}", stdin="".join(f"{each}\n" for each in blobs))
        if len(texts := found.split(f"{mark}\n")[1:]) != len(blobs):
            raise GitFailed("a file's earlier text is missing from the history")
        return {blob: each[:-1].removeprefix("\ufeff") for blob, each in zip(blobs, texts, strict=True)}

    def changed(self, paths: Sequence[Path] = ()) -> list[Path]:
        """Since the last commit. Of all files, if none are named."""
        if len(paths) > _MANY_PATHS:  # They might not fit on a command line.
            wanted = set(paths)
            return [path for path in self.changed() if path in wanted]
        listed = self.maybe(
            "status", "--porcelain", "-z", "--no-renames", "--untracked-files=all", "--", *paths
        )
        return [self.folder / entry[3:] for entry in listed.split("\0") if entry]

    @property
    def directory(self) -> Path:
        """In a linked worktree, `.git` is a file that names it."""
        path = self.folder / ".git"
        if path.is_file():
            return self.folder / os.fsdecode(path.read_bytes()).removeprefix("gitdir:").strip()
        return path

    @property
    def paused_operation(self) -> str | None:
        """The git command that the owner has begun and not finished."""
        directory = self.directory
        return next((name for mark, name in _PAUSED.items() if (directory / mark).exists()), None)

    def commit(self, paths: Sequence[Path], message: str) -> None:
        """Only these: whatever else the owner has changed or staged stays as it is."""
        if self.paused_operation:
            raise GitFailed(f"a {self.paused_operation} is under way")
        listed = ("--pathspec-from-file=-", "--pathspec-file-nul")
        if present := [path for path in paths if path.exists()]:
            # Many files go into one pack, so that git waits for the disk once and not for each.
            bulk = ("-c", "core.bigFileThreshold=1", "-c", "core.fsyncMethod=batch")
            self(
                *(bulk if len(present) > _MANY_PATHS else ()),
                "add",
                *listed,
                stdin="\0".join(map(str, present)),
            )
        self("commit", "--quiet", "--only", "-m", message, *listed, stdin="\0".join(map(str, paths)))
