"""`backup` and `restore`."""

import asyncio
import contextlib
from pathlib import Path

from may_runner.backup import making, retention, rotation
from may_runner.backup.archive import Archive
from may_runner.backup.restoring import Restore
from may_runner.errors import MayError
from may_runner.home import Home, home_root
from may_schema.wording import counted, megabytes


def backup(file: Path | None, with_secrets: bool) -> None:
    home = Home(home_root())
    path = _destination(home, file)
    earlier = next(reversed(rotation.existing(home)), None)
    contents = asyncio.run(making.make(home, path, with_secrets=with_secrets, earlier=earlier)).edge
    assert contents
    held = f"{counted(contents.rows['messages'], 'message')}, {counted(contents.rows['files'], 'file')}"
    secrets = "It holds your secrets, so keep it safe." if with_secrets else "It holds no secrets."
    print(f"Backed up the brain, state, {held} to {path} ({megabytes(path.stat().st_size)}). {secrets}")
    if missing := contents.missing_files:
        print(f"The edge's storage did not have {counted(len(missing), 'file')}; manifest.json lists them.")
    if file is None:
        rotation.rotate(home)
        if home.settings.edge.url and (gone := asyncio.run(retention.make_room(home, path))):
            moved = ", ".join(f"{count:,} {table}" for table, count in gone.items())
            print(f"To keep the edge within its plan, the oldest moved to {home.archive}: {moved}.")


def _destination(home: Home, file: Path | None) -> Path:
    if file is None:
        return rotation.todays(home)
    path = file.expanduser().absolute()
    path = path / rotation.todays(home).name if path.is_dir() else path
    if path.exists() and not (path.is_file() and path.stat().st_size == 0):
        try:
            Archive(path).close()
        except MayError:
            raise MayError(
                f"{path} exists and is not one of May's backups, so choose another name."
            ) from None
    return path


def restore(file: Path, force: bool, keep_edge: bool) -> None:
    if file.is_dir():
        raise MayError(f"{file} is a folder. Name the backup's .zip file; a browser may have unpacked it.")
    with contextlib.closing(Archive(file.expanduser())) as archive:
        asyncio.run(Restore(archive, print).into_home(home_root(), force=force, keep_edge=keep_edge))
