"""uvicorn's WebSockets in place of the Hub's."""

import asyncio
import contextlib
from collections.abc import Awaitable, Callable

from starlette.websockets import WebSocket, WebSocketDisconnect

_MAX_UNSENT_FRAMES = 200

_Unsent = asyncio.Queue[str | None]
"""None closes the socket."""


class OpenSockets:
    def __init__(self) -> None:
        self._tags: dict[_Unsent, list[str]] = {}

    def _tagged(self, tag: str) -> list[_Unsent]:
        return [unsent for unsent, tags in self._tags.items() if tag in tags]

    def send(self, tag: str, text: str) -> None:
        for unsent in self._tagged(tag):
            if unsent.qsize() < _MAX_UNSENT_FRAMES:
                unsent.put_nowait(text)

    def count(self, tag: str) -> int:
        return len(self._tagged(tag))

    def close(self, tag: str) -> None:
        for unsent in self._tagged(tag):
            del self._tags[unsent]
            unsent.put_nowait(None)

    async def hold(
        self, socket: WebSocket, tags: list[str], on_frame: Callable[[str], Awaitable[None]]
    ) -> None:
        """Serve a socket until it closes."""
        unsent = _Unsent()
        self._tags[unsent] = tags
        writer = asyncio.create_task(_write(socket, unsent))
        try:
            while (message := await socket.receive())["type"] == "websocket.receive":
                if message.get("text") == "ping":
                    unsent.put_nowait("pong")
                elif message.get("text"):
                    await on_frame(message["text"])
        finally:
            self._tags.pop(unsent, None)
            writer.cancel()


async def _write(socket: WebSocket, unsent: _Unsent) -> None:
    with contextlib.suppress(WebSocketDisconnect, RuntimeError):
        while (text := await unsent.get()) is not None:
            await socket.send_text(text)
        await socket.close(1000, "bye")
