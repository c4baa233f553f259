"""Cloudflare's entry points. The Worker gets 10 ms of CPU, so it only forwards to the Hub."""

import json
from typing import Any

from workers import DurableObject, WorkerEntrypoint

from may_worker import sockets
from may_worker.app import create_app
from may_worker.cloudflare import bridge
from may_worker.cloudflare.adapters import cloudflare_platform
from may_worker.cloudflare.mail import hand_to_hub
from may_worker.edge import Edge
from may_worker.mail import inbound
from may_worker.tick import tick


class Default(WorkerEntrypoint):
    async def fetch(self, request: Any) -> Any:
        return await self.env.HUB.getByName("may").fetch(request)

    async def scheduled(self, controller: Any, env: Any = None, ctx: Any = None) -> None:
        await self.env.HUB.getByName("may").run_cron()

    async def email(self, message: Any, env: Any = None, ctx: Any = None) -> None:
        await hand_to_hub(message, self.env.HUB.getByName("may"))


class Hub(DurableObject):
    def __init__(self, ctx: Any, env: Any) -> None:
        super().__init__(ctx, env)
        self._platform = cloudflare_platform(self.ctx, self.env)
        self._app = create_app(self._platform)

    async def fetch(self, request: Any) -> Any:
        return await bridge.serve(self._app, request.js_object, self.ctx)

    async def run_cron(self) -> None:
        await tick(Edge(self._platform), by_cron=True)

    async def route_mail(self, recipient: str) -> str:
        return (await inbound.route(Edge(self._platform), recipient)).model_dump_json()

    async def receive_mail(self, sender: str, recipient: str, headers: str, size: int, raw: Any) -> str:
        mail = inbound.Arrival(sender, recipient, json.loads(headers), size, raw)
        return (await inbound.receive(Edge(self._platform), mail)).model_dump_json()

    async def alarm(self, info: Any = None) -> None:
        await tick(Edge(self._platform), by_cron=False)

    async def webSocketMessage(self, socket: Any, frame: Any) -> None:
        if isinstance(frame, str):
            await sockets.on_frame(Edge(self._platform), list(self.ctx.getTags(socket)), frame)

    async def webSocketClose(self, socket: Any, code: int, reason: str, clean: bool) -> None:
        tags = list(self.ctx.getTags(socket))
        socket.close(1000, "bye")  # Clients hang without the answering close.
        await sockets.on_close(Edge(self._platform), tags)

    async def webSocketError(self, socket: Any, error: Any) -> None:
        await sockets.on_close(Edge(self._platform), list(self.ctx.getTags(socket)))
