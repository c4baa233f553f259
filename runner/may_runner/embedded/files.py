"""A folder in place of KV."""

import asyncio
from collections.abc import Mapping
from pathlib import Path

from starlette.requests import Request
from starlette.responses import FileResponse, Response

from may_runner.disk import write_atomically


class FolderFiles:
    def __init__(self, folder: Path) -> None:
        self._folder = folder

    async def put(self, key: str, request: Request) -> None:
        data = b"".join([chunk async for chunk in request.stream()])
        await asyncio.to_thread(write_atomically, self._folder / key, data)

    async def response(self, key: str, headers: Mapping[str, str]) -> Response | None:
        path = self._folder / key
        return FileResponse(path, headers=headers) if path.exists() else None
