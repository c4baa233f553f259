"""`backup` and `restore`."""

import asyncio
import contextlib
import os
import shutil
from pathlib import Path
from typing import Annotated

import typer

from may_runner.base.errors import MayError
from may_runner.base.logs import printable
from may_runner.brain import decisions, git_health, health
from may_runner.features.backup import rotation
from may_runner.home.folder import Home, command, home_root
from may_runner.ops.backup import create, edge_copy, retention
from may_runner.ops.backup.archive import Archive
from may_runner.ops.backup.restore import Restore
from may_schema.wording import counted, megabytes

app = typer.Typer()


@app.command("backup")
def backup(
    file: Annotated[str | None, typer.Argument(help="The zip to write. Default: today's daily one.")] = None,
    with_secrets: Annotated[bool, typer.Option("--with-secrets", help="Include tokens and keys.")] = False,
    replace_edge_copy: Annotated[
        bool,
        typer.Option(
            "--replace-edge-copy", help="Replace the edge's copy, even of another or a fuller brain."
        ),
    ] = False,
) -> None:
    """Save her memory, settings and messages in one file."""
    home = Home(home_root())
    for folder in (home.brain, home.system):
        if not (folder.is_dir() and (folder == home.system or any(folder.iterdir()))):
            raise MayError(f"{folder} is missing or empty, so no backup was made. Check [paths] in may.toml.")
    if replace_edge_copy:
        _require_hosted_edge(home)
    path = _destination(home, file)
    faults = [
        *filter(None, [git_health.fault(home, thorough=True)]),
        *health.losses(home, decisions.load(home)),
    ]
    # The copy goes first, so that the backup records which copy it is as new as.
    is_copy_due = home.settings.edge.url and ((file is None and not faults) or replace_edge_copy)
    copy_failure = _send_copy(home, replace=replace_edge_copy) if is_copy_due else None
    earlier = next(reversed(rotation.existing(home)), None)
    contents = asyncio.run(create.make(home, path, with_secrets=with_secrets, earlier=earlier)).edge
    assert contents
    held = f"{counted(contents.rows['messages'], 'message')}, {counted(contents.rows['files'], 'file')}"
    secrets = "It holds your secrets, so keep it safe." if with_secrets else "May's own keys are left out."
    print(f"Backed up the brain, state, {held} to {path} ({megabytes(path.stat().st_size)}). {secrets}")
    if missing := contents.missing_files:
        print(f"The edge had {counted(len(missing), 'file')} missing or damaged; manifest.json lists them.")
    if faults:  # The older backups may hold the only good copy, so none is deleted.
        raise MayError(f"That backup holds a brain with a fault, so the older ones are all kept. {faults[0]}")
    if file is None:
        rotation.rotate(home)
        if home.settings.edge.url and (gone := asyncio.run(retention.make_room(home, path))):
            moved = ", ".join(f"{count:,} {table}" for table, count in gone.items())
            print(f"To keep the edge within its plan, the oldest moved to {home.archive}: {moved}.")
    if copy_failure:
        raise MayError(f"The edge did not get its copy of the brain. {copy_failure}")


def _send_copy(home: Home, *, replace: bool) -> Exception | None:
    """Returns its failure, which must not stop the backup on this computer."""
    try:
        copy = asyncio.run(edge_copy.send(home, replace=replace))
    except edge_copy.CopyProtected as protected:
        print(printable(str(protected)))
    except (MayError, OSError) as error:
        return error
    else:
        without = f", without {copy.left_out}" if copy.left_out else ""
        print(printable(f"The edge has a copy of the brain and settings ({megabytes(copy.size)}){without}."))
    return None


def _require_hosted_edge(home: Home) -> None:
    if not home.settings.edge.url:
        raise MayError(
            "Only a hosted edge keeps a copy of the brain, and this home has none. "
            f"To connect it to yours: `{command('deploy --take-over')}`."
        )


def _typed(file: str) -> Path:
    return Path(os.path.expanduser(file)).absolute()  # noqa: PTH111 - keeps an unknown ~user as text


def _destination(home: Home, file: str | None) -> Path:
    if file is None:
        return rotation.todays(home)
    path = _typed(file)
    path = path / rotation.todays(home).name if path.is_dir() or file.endswith("/") else path
    if not path.parent.is_dir():
        raise MayError(
            f"There is no folder {path.parent}, so check its spelling, and that its disk is plugged in."
        )
    if path.exists() and not (path.is_file() and path.stat().st_size == 0):
        try:
            Archive(path).close()
        except MayError:
            raise MayError(
                f"{path} exists and is not one of May's backups, so choose another name."
            ) from None
        # It may be the only copy, and `backup` typed for `restore`.
        shutil.copy2(path, kept := path.with_name(f"{path.stem}.previous{path.suffix}"))
        print(f"The backup that had this name is now {kept}.")
    return path


@app.command("restore")
def restore(
    file: Annotated[str | None, typer.Argument(help="From `backup`.")] = None,
    force: Annotated[
        bool, typer.Option("--force", help="Replace what is here, after backing it up.")
    ] = False,
    keep_edge: Annotated[bool, typer.Option("--keep-edge", help="Leave the messages as they are.")] = False,
    from_edge: Annotated[
        bool, typer.Option("--from-edge", help="Use the edge's copy of the brain and settings, not a file.")
    ] = False,
) -> None:
    """Put a backup back."""
    if from_edge == (file is not None):
        raise MayError("Name a backup's file, or use --from-edge, but not both.")
    if file is None:
        _restore_from_edge(force=force)
        return
    if (path := _typed(file)).is_dir():
        raise MayError(f"{path} is a folder. Name the backup's .zip file; a browser may have unpacked it.")
    with contextlib.closing(Archive(path)) as archive:
        asyncio.run(Restore(archive, print).into_home(home_root(), force=force, keep_edge=keep_edge))


def _restore_from_edge(*, force: bool) -> None:
    if not (home_root() / "may.toml").exists():
        raise MayError(
            f"On a new computer, run `{command('setup --take-over')}`, which offers the edge's copy."
        )
    _require_hosted_edge(home := Home(home_root()))
    if not force:
        raise MayError("Add --force to replace this home's brain and settings; they are backed up first.")
    asyncio.run(edge_copy.bring_back(home, lambda text: print(printable(text))))
