"""Putting a backup back. All of it is checked before anything is changed."""

import contextlib
import shutil
from collections.abc import Callable
from datetime import datetime
from pathlib import Path

import tomlkit

from may_runner import migrations
from may_runner.backup import archive as entries
from may_runner.backup import edge_data, home_files, making, upgrading
from may_runner.backup.archive import Archive
from may_runner.backup.edge_data import EdgeData, Tables
from may_runner.claude.ledger import Ledger
from may_runner.disk import write_atomically
from may_runner.errors import MayError
from may_runner.home import Home, command
from may_runner.inbox.client import EdgeDown, EdgeRefused
from may_runner.service import control
from may_runner.settings_file import parse_settings
from may_runner.setup import starter
from may_schema.transfer import Layout
from may_schema.wording import counted

# They say where this home's things are, so a home that exists keeps its own.
_OWN_TABLES = ("edge", "cloudflare", "paths")


class Restore:
    def __init__(self, archive: Archive, say: Callable[[str], None]) -> None:
        self._archive = archive
        self._say = say
        self._has_saved = False
        self._with_secrets = archive.manifest.with_secrets
        archive.verify()
        contents = archive.manifest.edge
        self._tables = upgrading.current_tables(archive, contents) if contents else None
        missing = contents.missing_files if contents else []
        self._files = [each for each in (self._tables or {}).get("files", []) if each["id"] not in missing]
        self._spend = archive.json(entries.SPEND)
        with archive.reading():
            self._settings = archive.zip.read(entries.SETTINGS).decode("utf-8-sig")
            for record in self._files:
                archive.zip.getinfo(entries.file_entry(str(record["id"])))
        parse_settings(self._settings, f"may.toml in {archive.path}")

    async def into_home(self, root: Path, *, force: bool, keep_edge: bool) -> None:
        is_occupied = any((root / name).exists() for name in ("may.toml", "brain", "system"))
        if is_occupied and not force:
            raise MayError(f"{root} is already a home, so add --force to replace it; it is backed up first.")
        self._check_room(root)
        home = self._open_home(root)
        with control.paused(home):
            if is_occupied:
                await self._save_what_goes(home, keep_edge=keep_edge)
            self._put_files_back(home, is_new=not is_occupied)
            self._say(f"Restored the brain, state and settings of {self._made} into {root}.")
            if not keep_edge:
                await self._into_own_edge(Home(root), force=force)

    @property
    def _made(self) -> str:
        return f"{self._archive.manifest.created.astimezone():%Y-%m-%d %H:%M}"

    def _check_room(self, root: Path) -> None:
        needed = sum(entry.file_size for entry in self._archive.zip.infolist())
        free = shutil.disk_usage(next(folder for folder in (root, *root.parents) if folder.exists())).free
        if needed > free:
            raise MayError(
                f"The backup holds {needed // 10**6 + 1:,} MB and the disk has {free // 10**6:,} MB free, "
                "so make room and try again."
            )

    def _open_home(self, root: Path) -> Home:
        settings_file = root / "may.toml"
        root.mkdir(parents=True, exist_ok=True, mode=0o700)
        try:
            home = Home(root)
        except MayError:
            if settings_file.exists():
                self._say(
                    f"The faulty settings are kept in {settings_file.replace(root / 'may.toml.faulty')}."
                )
            # Another computer's folders could be anything here.
            document = tomlkit.parse(self._settings)
            if document.pop("paths", None):
                self._say("The brain and state go inside the home, not where [paths] had them.")
            write_atomically(settings_file, document.as_string())
            home = Home(root)
        starter.create_token(home)
        return home

    async def _save_what_goes(self, home: Home, *, keep_edge: bool) -> None:
        path = home.backups / f"before-restore-{datetime.now().astimezone():%Y-%m-%d-%H%M%S}.zip"
        try:
            if self._tables and not keep_edge:
                async with edge_data.reach(home) as edge:
                    _check_release(await edge.layout())
            await making.make(home, path, with_secrets=self._with_secrets, with_edge=not keep_edge)
        except (EdgeDown, EdgeRefused) as error:
            raise MayError(
                f"Nothing was changed. {error} With --keep-edge, only files are restored."
            ) from None
        self._has_saved = True
        self._say(f"What was here is saved in {path}.")

    def _put_files_back(self, home: Home, *, is_new: bool) -> None:
        home_files.put_back(home, self._archive, keep_token=not is_new)
        Ledger(home).merge(self._spend)
        if is_new:
            write_atomically(home.take_over_file, "")
            return
        document, own = (
            tomlkit.parse(self._settings),
            tomlkit.parse(home.settings_file.read_text("utf-8-sig")),
        )
        for name in _OWN_TABLES:
            if name not in own:
                document.pop(name, None)
            elif document.get(name) != own[name]:
                document[name] = own[name]
        write_atomically(home.settings_file, document.as_string())

    async def _into_own_edge(self, home: Home, *, force: bool) -> None:
        again = f"To replace its messages with the backup's, run `{command('restore FILE --force')}`."
        if not self._tables:
            return self._say("This backup holds no messages, so the edge is as it was.")
        async with edge_data.reach(home) as edge:
            try:
                layout = await edge.layout()
            except EdgeRefused as refusal:
                if refusal.code != "unpaired":
                    raise
                return self._say(
                    f"The edge at {home.edge_url} is as it was, and does not know this computer yet. "
                    f"`{command('deploy')}` connects them, and keeps its messages. {again}"
                )
            except EdgeDown as error:
                raise MayError(f"The messages were not restored. {error} {again}") from None
            if not (force or layout.is_empty):
                return self._say(f"The edge at {home.edge_url} is in use, so it is as it was. {again}")
            if not layout.is_empty and not self._has_saved:
                await self._save_what_goes(home, keep_edge=False)
            await self.into_edge(edge, layout)
            await edge.client.push_settings()
        return None

    async def into_edge(self, edge: EdgeData, layout: Layout) -> None:
        """The files go first, so that no restored message lacks its own."""
        _check_release(layout)
        tables: Tables = self._tables or {}
        present = {record["id"] for record in await edge.records("files")}
        wanted = {record["id"] for record in tables["files"]}
        for record in self._files:
            if record["id"] not in present:
                await edge.put_file(record, self._archive.zip.read(entries.file_entry(str(record["id"]))))
        await edge.replace_rows(layout, tables, with_secrets=self._with_secrets)
        with contextlib.suppress(EdgeDown):  # They would only take up room.
            for file_id in present - wanted:
                await edge.drop_replaced_file(file_id)
        messages, files = counted(len(tables["messages"]), "message"), counted(len(wanted), "file")
        self._say(f"The edge now holds its {messages} and {files}.")


def _check_release(layout: Layout) -> None:
    own = [each.name for each in migrations.in_order()]
    if len(layout.migrations) > len(own):
        raise MayError("The edge is newer than this runner, so upgrade may-runner and restore again.")
    if layout.migrations != own:
        raise MayError(f"The edge is older than this runner, so run `{command('deploy')}` and restore again.")
